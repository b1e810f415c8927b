"""Writes the picture, the array and the model that the manual names."""

import numpy as np
import onnx
import pictures
from onnx import numpy_helper, parser

samples = np.random.default_rng(1).integers(0, 256, (28, 28), np.uint8)
pictures.png("cat.png", samples, pictures.GREY)
np.save("cat.npy", samples.astype(np.float32) / 255)

model = parser.parse_model("""<ir_version: 7, opset_import: ["": 13]>
    net (float[1,3,8,8] data) => (float[1,10] scores) {
        flat = Flatten(data)
        scores = MatMul(flat, dense)
    }""")
dense = np.random.default_rng(2).normal(size=(192, 10)).astype(np.float32)
model.graph.initializer.append(numpy_helper.from_array(dense, "dense"))
onnx.save(model, "net.onnx")
