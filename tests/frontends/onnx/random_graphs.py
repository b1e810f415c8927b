"""Records seeded random graphs, whose layers meet in ways that no one thought to write down.

Usage: random_graphs.py GPU FIRST COUNT. Each must record, and match ONNX Runtime on a new input.
"""

import sys

import harness
import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

NODES = 14
LARGEST_TENSOR = 30000
SIZES = [1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 32]


class Graph:
    """Nodes are drawn blindly, and kept if ONNX Runtime gets a usable result from them."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.constants = [], []
        self.values = {"x": self.floats(self.pick([1, 1, 2]), *map(self.pick, [SIZES] * 3))}

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def ints(self, low, high, count):
        return self.random.integers(low, high + 1, count).tolist()

    def floats(self, *shape):
        return self.random.uniform(-1, 1, shape).astype("f4")

    def draw(self, x):
        """An operator, its further inputs, and its attributes."""
        shape, pick = self.values[x].shape, self.pick
        rank, other = len(shape), pick(list(self.values))
        axis, channels, sides = int(pick(range(rank))), shape[1 % rank], max(rank - 2, 0)
        window, group = self.ints(1, 3, sides), int(pick([1, 1, 2, channels]))
        moves = {"strides": self.ints(1, 2, sides), "pads": self.ints(0, 1, 2 * sides)}
        filters = group * pick([1, 2, 4, 5, 8])
        weights = self.floats(filters, channels // group, *window) / 3
        conv = "Conv", [weights, self.floats(filters)], {"group": group, **moves}
        pool = {"kernel_shape": window, "ceil_mode": pick([0, 1]), **moves}
        broadcast = self.floats(*[pick([1, size]) for size in shape])
        return pick([
            conv, conv, conv,
            ("Conv", [weights], {"group": group, "dilations": self.ints(1, 2, sides), **moves}),
            ("ConvTranspose", [self.floats(channels, 3, *window)], moves),
            (pick(["MaxPool", "AveragePool"]), [], pool),
            (pick(["Relu", "Sigmoid", "Tanh", "HardSwish", "Erf", "Abs", "Softplus", "Elu"]), [], {}),
            *[(name, [pick([other, broadcast])], {}) for name in ("Add", "Mul", "Sub", "Max", "Min")],
            ("MatMul", [pick([other, self.floats(shape[-1], pick(SIZES))])], {}),
            ("Concat", [other, pick([x, other])], {"axis": axis}),
            ("Transpose", [], {"perm": self.random.permutation(rank).tolist()}),
            ("Reshape", [[*shape[:axis], pick([1, 2, 3, 4]), -1]], {}),
            ("Slice", [[pick([0, 1, -1])], [pick([-99, -1, 99])], [axis], [pick([1, 2, -1, -3])]], {}),
            ("Pad", [self.ints(-1, 2, 2 * rank), self.floats() * pick([0, 1])], {}),
            ("Pad", [self.ints(0, 1, 2 * rank)], {"mode": pick(["edge", "reflect"])}),
            ("Gather", [self.ints(-shape[axis], shape[axis] - 1, pick([1, 2, 5]))], {"axis": axis}),
            ("Resize", ["", np.float32([1, 1, *[pick([0.5, 1.5, 2])] * sides])],
             {"mode": pick(["nearest", "linear", "cubic"])}),
            (pick(["ReduceMean", "ReduceMax", "ReduceSum", "ReduceL2"]), [[axis, pick([-1, 0])]],
             {"keepdims": pick([0, 1])}),
            (pick(["Softmax", "LogSoftmax"]), [], {"axis": axis}),
            ("LayerNormalization", [self.floats(shape[-1])], {"epsilon": 0.01}),
            ("InstanceNormalization", [self.floats(channels)] * 2, {"epsilon": 0.01}),
            ("GlobalAveragePool", [], {}),
            ("CumSum", [np.int64(axis)], {"reverse": pick([0, 1])}),
            ("Tile", [self.ints(1, 2, rank)], {}),
            ("DepthToSpace", [], {"blocksize": 2, "mode": pick(["CRD", "DCR"])}),
        ])  # fmt: skip

    def add_node(self):
        names = list(self.values)
        x, result = self.pick(names[-2:] * 5 + names), f"t{len(names)}"
        op_type, others, attributes = self.draw(x)
        inputs = [
            item if isinstance(item, str) else f"{result}c{at}" for at, item in enumerate(others)
        ]
        constants = [
            numpy_helper.from_array(np.asarray(item), name)
            for name, item in zip(inputs, others)
            if not isinstance(item, str)
        ]
        if [] in attributes.values():
            return
        node = helper.make_node(op_type, [x, *inputs], [result], **attributes)
        given = {name: self.values[name] for name in node.input if name in self.values}
        try:
            model = make_model([node], constants, given, [result])
            onnx.shape_inference.infer_shapes(model, strict_mode=True)
            (values,) = run(model, given)
        except Exception:
            return
        if 0 < values.size <= LARGEST_TENSOR and 0 < values.ndim <= 5 and abs(values).max() < 100:
            self.nodes.append(node)
            self.constants += constants
            self.values[result] = values

    def model(self):
        while len(self.nodes) < NODES:
            self.add_node()
        used = {name for node in self.nodes for name in node.input}
        outputs = [name for name in self.values if name not in used]
        return make_model(self.nodes, self.constants, {"x": self.values["x"]}, outputs)


def make_model(nodes, constants, inputs, outputs):
    ports = [helper.make_tensor_value_info(name, 1, x.shape) for name, x in inputs.items()]
    results = [helper.make_tensor_value_info(name, 1, None) for name in outputs]
    graph = helper.make_graph(nodes, "random", ports, results, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def run(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


def problem_with(gpu, seed):
    graph = Graph(seed)
    try:
        harness.record(gpu, model := graph.model())
    except harness.Refused as refusal:
        return str(refusal)
    actual = harness.replay(graph.values)
    for output in model.graph.output:
        expected = graph.values[output.name]
        allowed = 1e-3 * max(abs(expected).max(), 1e-3)
        if problem := harness.difference(expected, actual[output.name], 0, allowed):
            return f"{output.name}: {problem}"
    return None


def main(gpu, first, count):
    harness.warm_up()
    problems = []
    for seed in range(int(first), int(first) + int(count)):
        problems.append(problem_with(gpu, seed))
        print(f"seed {seed}: {problems[-1] or 'right'}", flush=True)
    return any(problems)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
