#!/usr/bin/python3
"""Writes small ONNX files that claim much memory, or data that they do not have."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

KERNEL = [4, 4, 1, 1]


def save(name: str, nodes: list[Any], *weights: Any, port: str = "x") -> None:
    """Not through ONNX's shape inference, which some of them would exhaust."""
    graph = helper.make_graph(
        nodes,
        name,
        [helper.make_tensor_value_info(port, TensorProto.FLOAT, [1, 4, 6, 6])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        weights,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)])
    Path(f"{name}.onnx").write_bytes(model.SerializeToString().replace(b"NOT UTF", b"\xff" * 7))


def external(location: str, name: str = "w", **more: int) -> Any:
    tensor = TensorProto(
        name=name, data_type=TensorProto.FLOAT, dims=KERNEL, data_location=TensorProto.EXTERNAL
    )
    for key, value in [("location", location), *more.items()]:
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def main() -> None:
    def conv(**more: Any) -> list[Any]:
        return [helper.make_node("Conv", ["x", "w"], ["y"], kernel_shape=[1, 1], **more)]

    def filled(*sizes: int) -> tuple[list[Any], Any]:
        return (
            [
                helper.make_node(
                    "ConstantOfShape",
                    ["sizes"],
                    ["ones"],
                    value=numpy_helper.from_array(np.ones(1, np.int64)),
                ),
                helper.make_node("ConstantOfShape", ["ones"], ["deep"]),
                helper.make_node("Relu", ["x"], ["y"]),
            ],
            numpy_helper.from_array(np.array(sizes, np.int64), "sizes"),
        )

    save("pads", conv(pads=[20000] * 4), numpy_helper.from_array(np.ones(KERNEL, np.float32), "w"))
    save("constant", *filled(40000, 40000))
    save("rank", *filled(400000000))
    save(
        "hollow",
        conv(),
        TensorProto(
            name="w", data_type=TensorProto.FLOAT, dims=[40000000, 4, 1, 1], raw_data=bytes(64)
        ),
    )
    save(
        "ambiguous",
        conv(),
        TensorProto(
            name="w", data_type=TensorProto.FLOAT, dims=KERNEL, raw_data=bytes(64), float_data=[1]
        ),
    )
    save("untyped", [helper.make_node("Constant", [], ["w"], value=3), *conv()])
    save("unnamed", [helper.make_node("Relu", ["NOT UTF"], ["y"])], port="NOT UTF")
    save("external", conv(), external("weights", offset=64, length=64))
    save("outside", conv(), external("folder/../../weights"))
    save("repeated", conv(), *(external("gibibyte", name) for name in "uvw"))


if __name__ == "__main__":
    main()
