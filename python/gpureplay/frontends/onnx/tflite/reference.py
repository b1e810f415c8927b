"""Runs a TFLite file in LiteRT, as the reference for a container.

LiteRT runs in a child process, since it writes to standard error and aborts on some bad operands.
"""

import os
import pickle
import signal
from collections.abc import Callable
from typing import Any

import numpy as np
from ai_edge_litert import interpreter as litert

from .. import Refusal
from . import detection
from .dynamic_range import with_float_weights
from .model import Array, Tensor
from .reader import read

Tensors = dict[str, Array]


class Interpreter:
    """Every run starts from fresh state. `keep_all` returns each computed tensor too."""

    def __init__(self, contents: bytes, keep_all: bool = False) -> None:
        self._model = read(contents)
        self._contents = with_float_weights(contents, self._model)
        self._keep_all = keep_all

    def run(self, inputs: Tensors) -> Tensors:
        return _in_child(lambda: self._run(inputs))

    def _run(self, inputs: Tensors) -> Tensors:
        resolvers = litert.OpResolverType
        try:
            # XNNPACK is what LiteRT's users get, and it alone has MediaPipe's operators.
            interpreter = self._invoke(resolvers.AUTO, inputs)
        except RuntimeError:
            interpreter = self._invoke(resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES, inputs)
        wanted = list(self._model.outputs)
        if self._keep_all:
            wanted += [tensor for op in self._model.operators for tensor in op.outputs]
        results = {tensor.name: _fetch(interpreter, tensor) for tensor in wanted}
        self._clear_unused_detections(interpreter, results)
        return results

    def _invoke(self, resolver: Any, inputs: Tensors) -> Any:
        interpreter = litert.Interpreter(
            model_content=self._contents,
            num_threads=1,
            experimental_op_resolver_type=resolver,
            experimental_preserve_all_tensors=self._keep_all,
        )
        interpreter.allocate_tensors()
        for tensor in self._model.inputs:
            interpreter.set_tensor(tensor.index, np.asarray(inputs[tensor.name], order="C"))
        interpreter.invoke()
        return interpreter

    def _clear_unused_detections(self, interpreter: Any, results: Tensors) -> None:
        """LiteRT leaves whatever its arena held in the rows after the last detection."""
        for operator in self._model.operators:
            if operator.kind == detection.KIND:
                *tables, count = operator.outputs
                for table in tables:
                    if table.name in results:
                        results[table.name][:, int(_fetch(interpreter, count).item()) :] = 0


def _fetch(interpreter: Any, tensor: Tensor) -> Array:
    if tensor.data is not None and tensor.data.size == 0:
        return tensor.data
    return np.array(interpreter.get_tensor(tensor.index))


def _in_child(work: Callable[[], Tensors]) -> Tensors:
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            _answer(work, writing)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status or not answer:
        ending = signal.strsignal(-status) if status < 0 else "no result"
        raise Refusal(f"LiteRT can't run the model: it ended with: {ending}")
    outcome: Tensors | str = pickle.loads(answer)
    if isinstance(outcome, str):
        raise Refusal(f"LiteRT can't run the model: {outcome}")
    return outcome


def _answer(work: Callable[[], Tensors], descriptor: int) -> None:
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    outcome: Tensors | str
    try:
        outcome = work()
    except (MemoryError, RuntimeError, ValueError) as error:
        outcome = " ".join(str(error).split()) or type(error).__name__
    with open(descriptor, "wb") as pipe:
        pickle.dump(outcome, pipe)
