"""Usage: sample.py NAME

Writes a seeded input for NAME.onnx to NAME.in.npy, and ONNX Runtime's answer to NAME.out.npy.
"""

import sys

import numpy as np
import onnxruntime

name = sys.argv[1]
session = onnxruntime.InferenceSession(f"{name}.onnx")
(port,) = session.get_inputs()
shape = [size if isinstance(size, int) else 1 for size in port.shape]
values = np.random.default_rng(1).random(shape, np.float32)
np.save(f"{name}.in.npy", values)
np.save(f"{name}.out.npy", session.run(None, {port.name: values})[0])
