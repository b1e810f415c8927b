# The MobileNet example with its weights as a port, so that copying them can be timed apart.
ports:
  - {name: weights, role: weight, binding: address, file: weights.bin, range: [-0.05, 0.05]}
  - {name: image, role: input, file: image.bin}
  - {name: probabilities, role: output, file: probabilities.bin}
