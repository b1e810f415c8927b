"""Usage: stage.py pages|guides
Writes the pictures, arrays and models that the examples name. The models are small stand-ins, with
the inputs and outputs of the real ones.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser
from PIL import Image

random = np.random.default_rng(1)


def save_model(name: str, graph: str, dense_shape: tuple[int, int]) -> None:
    model = parser.parse_model('<ir_version: 7, opset_import: ["": 13]>' + graph)
    dense = random.normal(size=dense_shape).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(dense, "dense"))
    onnx.save(model, name)


def save_labels(count: int) -> None:
    Path("labels.txt").write_text("".join(f"class {i}\n" for i in range(count)))


def for_pages() -> None:
    samples = random.integers(0, 256, (28, 28), np.uint8)
    Image.fromarray(samples).save("cat.png")
    np.save("cat.npy", samples.astype(np.float32) / 255)
    save_labels(10)
    save_model("net.onnx", """net (float[1,3,8,8] data) => (float[1,10] scores) {
        flat = Flatten(data)
        scores = MatMul(flat, dense)
    }""", (192, 10))


def for_guides() -> None:
    for name in "cat.jpg", "street.jpg":
        Image.fromarray(random.integers(0, 256, (48, 64, 3), np.uint8)).save(name)
    random.random((3, 224, 224), np.float32).tofile("image.bin")
    np.save("new-dense.npy", random.random((12, 1000), np.float32))
    save_labels(1000)
    for name, image, side, output, count in (("model.onnx", "image", 224, "scores", 1000),
                                             ("yolox-nano.onnx", "images", 416, "output", 85)):
        save_model(name, f"""net (float[1,3,{side},{side}] {image}) => (float[1,{count}] {output}) {{
            pooled = MaxPool<kernel_shape = [2, 2], strides = [{side // 2}, {side // 2}]>({image})
            flat = Flatten(pooled)
            {output} = MatMul(flat, dense)
        }}""", (12, count))


{"pages": for_pages, "guides": for_guides}[sys.argv[1]]()
