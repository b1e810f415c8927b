"""Writes the picture, the array and, for OpenCL's examples, the model that the manual names."""

import subprocess
import sys

import numpy as np
import pictures

samples = np.random.default_rng(1).integers(0, 256, (28, 28), np.uint8)
pictures.png("cat.png", samples, pictures.GREY)
np.save("cat.npy", samples.astype(np.float32) / 255)
if sys.argv[1] == "opencl":
    subprocess.run([sys.executable, "-B", "-m", "networks", "lenet", "net.onnx"], check=True)
    import onnx

    # The examples give no --shape.
    model = onnx.load("net.onnx")
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(model, "net.onnx")
