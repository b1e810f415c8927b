"""Puts trained weights into a model, for --load."""

import zipfile
from collections.abc import Sequence

import numpy as np
import onnx
from onnx import numpy_helper

from .. import Refusal, first_line
from ..graph.tracer import stored_tensors
from ..samples import spelled_as_port
from ..values import Array
from . import PREFIX


def read_arrays(path: str) -> dict[str, Array]:
    """Leaves out the step's own ports, so that all of its results can be saved together."""
    with open(path, "rb") as stream:
        if not zipfile.is_zipfile(stream):
            raise Refusal(f"{path} is not an .npz file")
        stream.seek(0)
        try:
            with np.load(stream) as arrays:
                return {x: np.asarray(arrays[x]) for x in arrays if not x.startswith(PREFIX)}
        except Exception as error:
            # Each layer of the format has its own exceptions.
            raise Refusal(f"{path} is damaged: {first_line(error)}") from error


def load_weights(graph: onnx.GraphProto, paths: Sequence[str]) -> None:
    for path in paths:
        tensors = {spelled_as_port(name): x for name, x in stored_tensors(graph).items()}
        if not (arrays := read_arrays(path)):
            raise Refusal(f"{path} holds no weights")
        for name, values in arrays.items():
            if name not in tensors:
                raise Refusal(f"{path} holds '{name}', which is none of the model's weights")
            old = numpy_helper.to_array(tensors[name])
            if (old.dtype, old.shape) != (values.dtype, values.shape):
                raise Refusal(
                    f"'{name}' is {old.dtype}{list(old.shape)}, "
                    f"but {path} holds {values.dtype}{list(values.shape)}"
                )
            tensors[name].CopyFrom(numpy_helper.from_array(values, tensors[name].name))
