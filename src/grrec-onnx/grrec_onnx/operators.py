"""Which nodes OpenCV 4.6 runs with OpenCL. It runs the others on the CPU, and does not say so.

The facts are from its ONNX importer and its layers; tests/frameworks/operators.py tries each.
"""

import math
from typing import Callable

from . import Refusal
from .model import Network, Proto, attribute

# These need no job, or only a copy between buffers, which a replay can do.
MOVES = {"Cast", "Dropout", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}

ALWAYS_ON_GPU = {
    "Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "BatchNormalization", "Ceil", "Celu",
    "Clip", "Concat", "Cos", "Cosh", "DepthToSpace", "Elu", "Erf", "Exp", "Floor", "Gather", "Gemm",
    "GlobalAveragePool", "GlobalMaxPool", "HardSigmoid", "HardSwish", "InstanceNormalization",
    "LRN", "LeakyRelu", "Log", "LogSoftmax", "MatMul", "Neg", "PRelu", "Pow", "Reciprocal", "Relu",
    "Round", "Selu", "Shrink", "Sigmoid", "Sign", "Sin", "Sinh", "Softmax", "Softplus", "Softsign",
    "SpaceToDepth", "Split", "Sqrt", "Tan", "Tanh", "ThresholdedRelu", "Transpose",
}

ADVICE = {
    "Pad": "use the 'pads' of the convolution or pooling after it",
    "ReduceMean": "over height and width, use GlobalAveragePool",
    "ReduceMax": "over height and width, use GlobalMaxPool",
}

ON_CPU = "OpenCV would run it on the CPU"

# Gives the reason for refusing a node, or None.
Rule = Callable[[Network, Proto], str | None]


def is_folded_into_convolution(network: Network, node: Proto) -> bool:
    """OpenCV folds a factor or an offset for each channel into the convolution before it."""
    while node.op_type in ("Add", "Sub", "Mul", "Div", "BatchNormalization"):
        sources = [name for name in node.input if name in network.variable]
        if len(sources) != 1 or network.uses[sources[0]] > 1 or sources[0] in network.inputs:
            return False
        node = network.producers[sources[0]]
    return bool(node.op_type == "Conv")


def arithmetic(network: Network, node: Proto) -> str | None:
    constants = [name for name in node.input if name not in network.variable]
    shapes = [network.shapes.get(name) for name in node.input]
    if None in shapes:
        return None
    if constants and math.prod(network.shapes[constants[0]]) == 1:
        return None
    if len(set(shapes)) == 1 and node.op_type in ("Add", "Sub", "Sum"):
        return None
    if constants and is_folded_into_convolution(network, node):
        return None
    if node.op_type in ("Add", "Sub", "Sum"):
        return f"{ON_CPU}, because its operands differ in shape"
    return f"{ON_CPU}, because neither operand is a single constant"


def planar(network: Network, node: Proto) -> str | None:
    rank = len(network.shapes.get(node.input[0], range(4)))
    return None if rank == 4 else f"{ON_CPU}, because it is not two-dimensional"


def unstrided(network: Network, node: Proto) -> str | None:
    steps = network.constant(node.input[4]) if len(node.input) > 4 else None
    return f"{ON_CPU}, because it has steps" if steps is not None and (steps != 1).any() else None


def plain_gemm(_network: Network, node: Proto) -> str | None:
    ignored = [name for name, usual in (("alpha", 1), ("beta", 1), ("transA", 0))
               if attribute(node, name, usual) != usual]
    return f"OpenCV would ignore its {' and '.join(ignored)}" if ignored else None


RULES: dict[str, Rule] = {
    **dict.fromkeys(("Add", "Sub", "Sum", "Mul", "Div"), arithmetic),
    **dict.fromkeys(("Conv", "ConvTranspose", "MaxPool", "AveragePool"), planar),
    "Slice": unstrided,
    "Gemm": plain_gemm,
}


def objection(network: Network, node: Proto) -> str | None:
    kind = node.op_type
    if kind in RULES:
        return RULES[kind](network, node)
    if kind in ALWAYS_ON_GPU | MOVES:
        return None
    reason = "OpenCV has no OpenCL code for it, so it would run on the CPU if at all"
    return f"{reason}; {ADVICE[kind]}" if kind in ADVICE else reason


def check(network: Network) -> None:
    """Refuses the model, naming each node that could not be recorded."""
    working = [(index, node) for index, node in enumerate(network.nodes)
               if network.variable.intersection(node.output)]
    lines = [f"node {index} '{node.name or node.output[0]}' ({node.op_type}): {reason}"
             for index, node in working if (reason := objection(network, node))]
    if lines:
        raise Refusal(*lines, "a recording holds only GPU work; replace these nodes, or cut the "
                      "model before them")
    if all(node.op_type in MOVES for _, node in working):
        raise Refusal("it would never use the GPU, because no node computes from the input")
    for name in network.outputs:
        if name not in network.variable or name in network.inputs:
            raise Refusal(f"output '{name}' is not computed from an input; remove it")
