"""The table of operators, each a function on tinygrad's tensors.

A function takes a node's inputs by position and its attributes by name. A parameter's annotation
says what it gets: `Tensor` takes any input, `Tensor | Array` leaves a constant as NumPy has it, and
anything else needs a constant. `output_count` gets the number of the node's outputs.
"""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

from tinygrad import Tensor
from tinygrad.nn.onnx import onnx_ops

from ..compiler.tensors import tensor
from ..values import Operand, Unsupported, Variable, constant

MICROSOFT = "com.microsoft"

Function = TypeVar("Function", bound=Callable[..., Any])
# It takes a node's inputs, its attributes and the number of its outputs.
Condition = Callable[[Sequence[Operand], Mapping[str, Any], int], bool]


class Kind(Enum):
    """How a step reads its inputs, which decides what it can share a kernel with."""

    VIEW = auto()  # It only changes how memory is indexed; found by tracing it.
    POINTWISE = auto()
    REDUCTION = auto()  # It reads each element once or twice.
    HEAVY = auto()  # It reads elements many times, or at places that it computes.


@dataclass
class Operator:
    function: Callable[..., Any]
    kind: Kind
    # Whether it gives a count of rows after its outputs.
    is_counted: bool = False
    # This tells the forms of a node that it is for. The others go by the standard's function.
    serves: Condition | None = None

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    def check_attributes(self, attributes: Mapping[str, Any]) -> None:
        takes_any = any(item.kind is item.VAR_KEYWORD for item in self.parameters.values())
        unknown = [name for name in attributes if name not in self.parameters]
        if unknown and not takes_any:
            raise Unsupported(f"its attribute '{unknown[0]}' is not supported")

    def call(
        self,
        inputs: Sequence[Operand],
        attributes: Mapping[str, Any],
        output_count: int,
        look_up: Callable[[Variable], Tensor],
    ) -> Sequence[Tensor | None]:
        self.check_attributes(attributes)
        positional = [item for item in self.parameters.values() if item.kind < item.KEYWORD_ONLY]
        if len(inputs) > len(positional) and positional[-1].kind != positional[-1].VAR_POSITIONAL:
            raise Unsupported(f"only its first {len(positional)} inputs are supported")
        arguments = [
            argument(positional[min(index, len(positional) - 1)], value, look_up)
            for index, value in enumerate(inputs)
        ]
        counted = {"output_count": output_count} if "output_count" in self.parameters else {}
        results = self.function(*arguments, **attributes, **counted)
        return [results] if isinstance(results, Tensor) else list(results)


def argument(
    parameter: inspect.Parameter, value: Operand, look_up: Callable[[Variable], Tensor]
) -> Any:
    if value is None:
        return None if parameter.default is parameter.empty else parameter.default
    wanted = "Tensor" if parameter.annotation is parameter.empty else str(parameter.annotation)
    takes_array = "ndarray" in wanted
    if "Tensor" in wanted or "Self" in wanted:
        if isinstance(value, Variable):
            return look_up(value)
        return value if takes_array else tensor(value)
    known = constant(value, f"input '{parameter.name}'")
    return known if takes_array else known.ravel().tolist() if "list" in wanted else known.item()


# By domain and name, and then by the first opset that each version serves.
OPERATORS: defaultdict[tuple[str, str], dict[int, Operator]] = defaultdict(dict)


def operator(
    kind: Kind,
    *names: str,
    since: int = 1,
    domain: str = "",
    is_counted: bool = False,
    serves: Condition | None = None,
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        for name in names:
            OPERATORS[domain, name][since] = Operator(function, kind, is_counted, serves)
        return function

    return register


def tinygrad_operator(name: str) -> Callable[..., Any]:
    function = onnx_ops[name]
    assert callable(function)
    return function


def borrow(kind: Kind, names: str, domain: str = "") -> None:
    """Takes operators as tinygrad has them."""
    for name in names.split():
        operator(kind, name, domain=domain)(tinygrad_operator(name))


def find(domain: str, name: str, opset: int) -> Operator | None:
    versions = OPERATORS.get((domain, name), {})
    return versions.get(max((since for since in versions if since <= opset), default=0))
