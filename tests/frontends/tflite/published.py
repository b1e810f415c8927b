"""Usage: published.py FILE...

Checks the translation of real TFLite files against LiteRT, tensor by tensor.
"""

import sys
from pathlib import Path

import compare
import numpy as np
from gpureplay.frontends.onnx.tflite.reader import read


def sample(tensor, random):
    if tensor.dtype.kind == "f":
        return random.random(tensor.shape).astype(tensor.dtype)
    limits = np.iinfo(tensor.dtype)
    return random.integers(limits.min, limits.max, tensor.shape, tensor.dtype)


for file in sys.argv[1:]:
    contents, random = Path(file).read_bytes(), np.random.default_rng(0)
    inputs = {tensor.name: sample(tensor, random) for tensor in read(contents).inputs}
    compare.check(contents, [inputs], steps=2)
