# perceptron weights.bin image.bin probabilities.bin
ports:
  - { name: weights, role: weight, file: weights.bin, shape: [25452] }
  - { name: image, role: input, file: image.bin, shape: [28, 28] }
  - { name: probabilities, role: output, file: probabilities.bin, shape: [10] }
entries:
  - name: classify
