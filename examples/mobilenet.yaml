# mobilenet image.bin probabilities.bin
# Its seeded weights are no port, so they are recorded by value.
ports:
  - { name: image, role: input, file: image.bin, shape: [224, 224, 3] }
  - { name: probabilities, role: output, file: probabilities.bin, shape: [1000] }
