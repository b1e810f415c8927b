"""Which nodes OpenCV 4.6 runs with OpenCL. It runs the others on the CPU, and does not say so.

The facts are from its ONNX importer and its layers; tests/frameworks/operators.py tries them.
"""

import math
from typing import Callable

from . import Refusal
from .model import Network, attribute
from .reader import Proto

# These need no job, or only a copy between buffers, which a replay can do.
MOVES = {"Cast", "Dropout", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}

ALWAYS_ON_GPU = {
    "Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "AveragePool", "BatchNormalization",
    "Ceil", "Celu", "Clip", "Concat", "Cos", "Cosh", "DepthToSpace", "Elu", "Exp", "Floor",
    "Gather", "GlobalAveragePool", "GlobalMaxPool", "HardSigmoid", "HardSwish",
    "InstanceNormalization", "LRN", "LeakyRelu", "Log", "LogSoftmax", "MaxPool", "Neg", "PRelu",
    "Pow", "Reciprocal", "Relu", "Round", "Selu", "Sigmoid", "Sign", "Sin", "Sinh", "Softmax",
    "Softplus", "Softsign", "SpaceToDepth", "Split", "Sqrt", "Tan", "Tanh", "ThresholdedRelu",
    "Transpose",
}

# The sum's kernel takes this many channels and elements at a time.
SUM_STEP = 4
SMALLEST_MATRIX = 8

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


def is_residual(network: Network, node: Proto) -> bool:
    """OpenCV also folds in a sum with an earlier tensor, if a rectifier follows."""
    last = [other for other in network.nodes if set(other.output) & set(node.input)][-1:]
    users = [other.op_type for other in network.nodes if node.output[0] in other.input]
    return (node.op_type != "Sub" and len(node.input) == 2 and network.uses[node.output[0]] == 1
            and users in (["Relu"], ["LeakyRelu"], ["PRelu"])
            and any(network.uses[other.output[0]] == 1
                    and is_folded_into_convolution(network, other) for other in last))


def arithmetic(network: Network, node: Proto) -> str | None:
    if len(node.input) < 2 or not all(name in network.shapes for name in node.input):
        return None
    shapes = {network.shapes[name] for name in node.input}
    constants = [network.shapes[name] for name in node.input if name not in network.variable]
    if constants and math.prod(constants[0]) == 1:
        return None
    if constants and len(shapes) > 1 and is_folded_into_convolution(network, node):
        return None
    if node.op_type in ("Mul", "Div"):
        return f"{ON_CPU}, because neither operand is a single constant"
    if len(shapes) > 1:
        return f"{ON_CPU}, because its operands differ in shape"
    shape = shapes.pop()
    if is_residual(network, node) or not (math.prod(shape[:2]) % SUM_STEP
                                          or math.prod(shape[2:]) % SUM_STEP):
        return None
    return (f"{ON_CPU}, because the channels of {list(shape)}, or the elements in each, are no "
            f"multiple of {SUM_STEP}")


def convolution(network: Network, node: Proto) -> str | None:
    kernel = network.shapes.get(node.input[1], (0,) * 4)[2:]
    if len(kernel) != 2:
        return f"{ON_CPU}, because it is not two-dimensional"
    if node.op_type == "ConvTranspose" and kernel == (1, 1):
        return f"{ON_CPU}, because its kernel is 1x1; use Conv"
    return None


def unstrided(network: Network, node: Proto) -> str | None:
    steps = network.constant(node.input[4]) if len(node.input) > 4 else None
    return f"{ON_CPU}, because it has steps" if steps is not None and (steps != 1).any() else None


def product(network: Network, node: Proto) -> str | None:
    ignored = [name for name, usual in (("alpha", 1), ("beta", 1), ("transA", 0))
               if attribute(node, name, usual) != usual]
    shape = network.shapes.get(node.output[0])
    if ignored or not shape:
        return f"OpenCV would ignore its {' and '.join(ignored)}" if ignored else None
    has_weights = node.input[1] not in network.variable
    rows = math.prod(shape[:-1] if has_weights else shape[-2:-1])
    if (has_weights and rows == 1) or min(rows, shape[-1]) >= SMALLEST_MATRIX:
        return None
    return (f"{ON_CPU}, because its result is {rows}x{shape[-1]}; both sizes must be at least "
            f"{SMALLEST_MATRIX}{', or the batch 1' if has_weights else ''}")


RULES: dict[str, Rule] = {
    **dict.fromkeys(("Add", "Sub", "Sum", "Mul", "Div"), arithmetic),
    **dict.fromkeys(("Conv", "ConvTranspose"), convolution),
    **dict.fromkeys(("Gemm", "MatMul"), product),
    "Slice": unstrided,
}


def objection(network: Network, node: Proto) -> str | None:
    kind = node.op_type
    if kind in RULES:
        return RULES[kind](network, node)
    if kind in ALWAYS_ON_GPU | MOVES:
        return None
    reason = "OpenCV would run it on the CPU, if at all"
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
    for name in network.inputs:
        if not network.uses[name]:
            raise Refusal(f"no node reads the input '{name}'; remove it")
    for name in network.outputs:
        if name not in network.variable or name in network.inputs:
            raise Refusal(f"output '{name}' is not computed from an input; remove it")
