"""Changes a few bytes of a model, many times. Each copy records, or gets messages and no file."""

import sys
from pathlib import Path

import harness
import numpy as np

COPIES = 40
# Most of a model is weights, where a change is no damage.
GRAPH_BYTES = 400

gpu, path = sys.argv[1:]
original = Path(path).read_bytes()
random = np.random.default_rng(11)
harness.warm_up()
refused = 0
for copy in range(COPIES):
    contents = np.frombuffer(original, np.uint8).copy()
    contents[random.integers(GRAPH_BYTES, size=1 + copy % 3)] = random.integers(256)
    contents[: len(contents) if copy % 8 else random.integers(len(contents))].tofile("copy.onnx")
    try:
        harness.record(gpu, "copy.onnx", "--shape=1,3,12,16")
    except harness.Refused as refusal:
        refused += 1
        print(refusal)
        assert all(line.startswith("grrec-onnx: ") for line in str(refusal).splitlines())
        assert "stopped by" not in str(refusal)
assert refused > COPIES / 2
