"""Finds the weights that --train names."""

from collections import defaultdict
from collections.abc import Set
from fnmatch import fnmatchcase

import numpy as np
import onnx

from .. import Refusal, say
from ..graph.tracer import stored_constants
from ..values import Array
from .rules.registry import RULES

# These make no use of a constant, but pass it on to the layer that does.
PASSING = {"Cast", "Expand", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"}

Use = tuple[onnx.NodeProto, int]


def uses_of(graph: onnx.GraphProto, constants: Set[str]) -> dict[str, list[Use]]:
    uses: dict[str, list[Use]] = defaultdict(list)
    for node in reversed(graph.node):
        joins_constants = node.op_type == "Concat" and constants >= set(node.input)
        for at, name in enumerate(node.input):
            if node.op_type != "Shape":
                is_passed = joins_constants or (node.op_type in PASSING and not at)
                uses[name] += uses[node.output[0]] if is_passed else [(node, at)]
    return uses


def is_learnt(values: Array, uses: list[Use]) -> bool:
    """Scalars, and settings such as a batch's statistics or a resize's scales, are not."""
    return bool(values.dtype.kind == "f" and values.ndim and values.size and uses) and all(
        node.op_type not in RULES or RULES[node.op_type].covers(at) for node, at in uses
    )


def chosen_weights(graph: onnx.GraphProto, patterns: list[str]) -> dict[str, Array]:
    """A pattern may match a weight's own name, or that of a node which uses it."""
    constants = stored_constants(graph)
    uses = uses_of(graph, constants.keys())
    learnt = [name for name, values in constants.items() if is_learnt(values, uses[name])]
    chosen: set[str] = set()
    for pattern in patterns:
        matches = [pattern] * (pattern in constants) or [
            name
            for name in learnt
            for known_as in (name, *(node.name for node, _ in uses[name]))
            if known_as == pattern or fnmatchcase(known_as, pattern)
        ]
        if not matches:
            raise Refusal(
                f"--train '{pattern}' matches no weight, and no node that has one; "
                "--check --train '*' lists the weights"
            )
        chosen.update(matches)
    weights = {name: values for name, values in constants.items() if name in chosen}
    for name, values in weights.items():
        if values.dtype != np.float32:
            raise Refusal(f"weight '{name}' is {values.dtype}, but training needs float32")
        if len(uses[name]) > 1:
            # Exporters merge weights that happen to be equal, such as biases that are all zeros.
            say(f"warning: '{name}' is used in {len(uses[name])} places, and is trained as one")
    return weights
