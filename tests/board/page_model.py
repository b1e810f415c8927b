"""Writes the files that the boards' pages name, and prints the label that should come first."""
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

random = np.random.default_rng(1)
weights = random.normal(size=(64, 10)).astype(np.float32)
image = random.normal(size=(1, 64)).astype(np.float32)
graph = helper.make_graph(
    [helper.make_node("MatMul", ["image", "weights"], ["sums"]), helper.make_node("Softmax", ["sums"], ["scores"])],
    "classifier",
    [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 64])],
    [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, 10])],
    [numpy_helper.from_array(weights, "weights")])
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), "model.onnx")
Path("inputs").mkdir()
np.save("inputs/image.npy", image)
Path("labels.txt").write_text("".join(f"class {i}\n" for i in range(10)))
print(f"class {(image @ weights).argmax()}")
