# train --weights weights.bin images.bin labels.bin weights.bin losses.bin
ports:
  - { name: weights, role: state, binding: both, file: weights.bin, shape: [4140] }
  - { name: images, role: input, file: images.bin, shape: [4, 28, 28] }
  - { name: labels, role: input, file: labels.bin, shape: [4, 10] }
  - { name: losses, role: output, file: losses.bin, shape: [4] }
entries:
  - name: train
