version: 1
gpu: mali-g71
ports:
  - {name: image, sync: 9, type: float32, shape: [28, 28], strides: [224, 8]}
  - {name: scores, sync: 10, type: float32, shape: [10]}
entries:
  - {name: features}
  - {name: head, first_job: 19, fuse: true}
