"""Usage: ncnn_mobilenet.py RUNS. Runs MobileNet v1 on ncnn's Vulkan kernels, with their defaults."""
import sys
from typing import Any

import numpy as np

ncnn: Any = __import__("ncnn")


def layers() -> list[str]:
    """Each is a kind and its parameters. Batch normalisation is folded, and 9=1 is a ReLU."""
    rows, depth = ["Convolution 0=32 1=3 3=2 4=1 5=1 6=864 9=1"], 32
    for width in (64, 128, 128, 256, 256, *[512] * 6, 1024, 1024):
        stride = 2 if width > depth > 32 else 1
        rows.append(f"ConvolutionDepthWise 0={depth} 1=3 3={stride} 4=1 5=1 6={9 * depth} 7={depth} 9=1")
        rows.append(f"Convolution 0={width} 1=1 5=1 6={depth * width} 9=1")
        depth = width
    return [*rows, "Pooling 0=1 4=1", f"InnerProduct 0=1000 1=1 2={1000 * depth}"]


def main(runs: int) -> None:
    rows = [row.split(" ", 1) for row in layers()]
    lines = [f"{kind} layer{n} 1 1 x{n} x{n + 1} {rest}" for n, (kind, rest) in enumerate(rows)]
    header = ["7767517", f"{len(rows) + 1} {len(rows) + 1}", "Input image 0 1 x0 0=224 1=224 2=3"]
    net = ncnn.Net()
    net.opt.use_vulkan_compute = True
    assert net.load_param_mem("\n".join(header + lines) + "\n") == 0
    assert net.load_model(ncnn.DataReaderFromEmpty()) == 0
    image = np.zeros((3, 224, 224), np.float32)
    for _ in range(runs):
        with net.create_extractor() as extractor:
            extractor.input("x0", ncnn.Mat(image))
            assert extractor.extract(f"x{len(rows)}")[0] == 0
    net.clear()


main(int(sys.argv[1]))
