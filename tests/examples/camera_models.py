"""Writes a small detector and classifier, some frames, and what ONNX Runtime makes of them."""

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

WIDTH, HEIGHT, FRAMES, BOXES, CLASSES = 40, 30, 5, 6, 7
draw = np.random.default_rng(1)


def save(name, side, heads):
    weights = {"kernel": draw.normal(0, 0.3, (4, 3, 3, 3))}
    nodes = [
        helper.make_node("Conv", ["image", "kernel"], ["convolved"]),
        helper.make_node("Relu", ["convolved"], ["active"]),
        helper.make_node("Flatten", ["active"], ["flat"]),
    ]
    for head, count in heads.items():
        weights[f"{head}-weights"] = draw.normal(0, 0.05, (4 * (side - 2) ** 2, count))
        nodes.append(helper.make_node("MatMul", ["flat", f"{head}-weights"], [f"{head}-raw"]))
        nodes.append(helper.make_node("Sigmoid", [f"{head}-raw"], [head]))
    graph = helper.make_graph(
        nodes,
        name,
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, (1, 3, side, side))],
        [helper.make_tensor_value_info(head, TensorProto.FLOAT, (1, count)) for head, count in heads.items()],
        [numpy_helper.from_array(value.astype(np.float32), key) for key, value in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), f"{name}.onnx")
    return onnxruntime.InferenceSession(f"{name}.onnx")


def crop(frame, box, side):
    def place(start, end, step, pixels):
        return min(int((start + (end - start) * (step + 0.5) / side) * pixels), pixels - 1)

    image = [[frame[place(box[1], box[3], y, HEIGHT), place(box[0], box[2], x, WIDTH)] for x in range(side)] for y in range(side)]
    return {"image": (np.array(image).transpose(2, 0, 1)[None] / 127.5 - 1).astype(np.float32)}


detector = save("detector", 16, {"scores": 2 * BOXES, "boxes": 4 * BOXES})
classifier = save("classifier", 8, {"classes": CLASSES})
frames = draw.integers(0, 256, (FRAMES, HEIGHT, WIDTH, 3), np.uint8)
frames.tofile("frames")
for number, frame in enumerate(frames):
    scores, boxes = detector.run(None, crop(frame, (0, 0, 1, 1), 16))
    box = boxes.reshape(-1, 4)[scores[0, 1::2].argmax()]
    (classes,) = classifier.run(None, crop(frame, box, 8))
    print(f"frame {number}: class {classes.argmax()} at", *(f"{corner:.3f}" for corner in box))
