version: 1
ports:
  - name: in
    image: {layout: hwc, order: bgr, resize: true, scale: 0.5, mean: [1, 2, 3], std: [0.5, 2, -4]}
