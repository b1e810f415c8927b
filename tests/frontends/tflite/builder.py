"""Builds small seeded TFLite files. One description gives a float file and its quantised forms."""

import math
import warnings
import zlib

import flatbuffers
import numpy as np
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema

# The type of the activations in each form. The last three are named for their weights.
FORMS = {
    "float": np.float32,
    "int8": np.int8,
    "uint8": np.uint8,
    "int16": np.int16,
    "float16": np.float32,
    "dynamic": np.float32,
    "int4": np.int8,
}
# As the range of an operator's output, this asks for the quantisation of its first real input.
INHERITED = "inherited"


def quantisation(scale, zero=0, axis=0):
    parameters = schema.QuantizationParametersT()
    parameters.scale = np.atleast_1d(np.float32(scale))
    parameters.zeroPoint = np.full(len(parameters.scale), zero, np.int64)
    parameters.quantizedDimension = axis
    return parameters


def covering(low, high, dtype):
    low, high, limits = min(low, 0), max(high, 1e-3), np.iinfo(dtype)
    if dtype == np.int16:
        return quantisation(max(-low, high) / limits.max)
    scale = (high - low) / 255
    return quantisation(scale, limits.min - round(low / scale))


def quantise(values, parameters, dtype):
    shape = [-1 if axis == parameters.quantizedDimension else 1 for axis in range(values.ndim)]
    steps = np.round(values / parameters.scale.reshape(shape)) + parameters.zeroPoint[0]
    return np.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def serialise(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Net:
    """Tensors are named by their indices. `measured` has each result of the float form."""

    def __init__(self, form="float", seed=0, measured=None):
        self.form, self.dtype = form, np.dtype(FORMS[form])
        self.quantised = self.dtype.kind != "f"
        self.random = np.random.default_rng(seed)
        self.measured = measured
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])
        self.input_ranges = {}
        self.results = []

    def tensor(self, shape, dtype, parameters=None, data=None, **fields):
        index = len(self.graph.tensors)
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        tensor = schema.TensorT(list(shape), kind, 0, f"t{index}", parameters, **fields)
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT(np.frombuffer(data.tobytes(), np.uint8)))
        self.graph.tensors.append(tensor)
        return index

    def dtype_of(self, index):
        kinds = vars(schema.TensorType).items()
        return np.dtype(next(k for k, v in kinds if v == self.graph.tensors[index].type).lower())

    def parameters(self, index):
        return self.graph.tensors[index].quantization

    def covering(self, low, high):
        return covering(low, high, self.dtype) if self.quantised else None

    def input(self, *shape, low=-2, high=3, dtype=None):
        """Without a type, it holds real numbers in the way of this form."""
        index = self.tensor(shape, dtype or self.dtype, None if dtype else self.covering(low, high))
        self.graph.inputs.append(index)
        self.input_ranges[index] = low, high
        return index

    def constant(self, values, parameters=None):
        values = np.asarray(values, None if hasattr(values, "dtype") else np.int32)
        return self.tensor(values.shape, values.dtype, parameters, values)

    def reals(self, values, like=None):
        values = np.asarray(values, np.float32)
        if not self.quantised:
            return self.constant(values)
        own = self.covering(values.min(), values.max())
        parameters = own if like is None else self.parameters(like)
        return self.constant(np.asarray(quantise(values, parameters, self.dtype)), parameters)

    def normal(self, *shape, spread=1):
        return self.random.normal(0, spread, shape).astype(np.float32)

    def weights(self, *shape, axis=0):
        """`axis` has the output channels, each with its own scale; with None they share one."""
        values = self.normal(*shape, spread=(math.prod(shape) / shape[axis or 0]) ** -0.5)
        if self.form in ("float", "uint8"):
            return self.reals(values)
        if self.form == "float16":
            return self.expanded("DEQUANTIZE", self.constant(values.astype(np.float16)))
        others = tuple(i for i in range(len(shape)) if i != axis)
        largest = 7 if self.form == "int4" else 127
        parameters = quantisation(np.abs(values).max(others) / largest, axis=axis or 0)
        steps = quantise(values, parameters, np.int8)
        if self.form != "int4":
            return self.constant(steps, parameters)
        nibbles = np.resize(steps.view(np.uint8) & 15, ((steps.size + 1) // 2, 2))
        index = self.tensor(shape, np.int8, parameters, nibbles[:, 0] | nibbles[:, 1] << 4)
        self.graph.tensors[index].type = schema.TensorType.INT4
        return index

    def bias(self, count, data, weights):
        values = self.normal(count, spread=0.3)
        if not self.quantised:
            return self.constant(values)
        parameters = quantisation(self.parameters(data).scale * self.parameters(weights).scale)
        dtype = np.int64 if self.form == "int16" else np.int32
        return self.constant(quantise(values, parameters, dtype), parameters)

    def expanded(self, kind, stored):
        result = self.tensor(self.graph.tensors[stored].shape, np.float32)
        self.operator(kind, [stored], [result])
        return result

    def operator(self, kind, inputs, outputs, options=None, **fields):
        number = getattr(schema.BuiltinOperator, kind, schema.BuiltinOperator.CUSTOM)
        custom = kind if number == schema.BuiltinOperator.CUSTOM else None
        # LiteRT has no first version of BROADCAST_TO, and takes every other kernel's for its last.
        version = 2 if kind == "BROADCAST_TO" else 1
        operator = schema.OperatorT(len(self.model.operatorCodes), inputs, outputs, **fields)
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__[:-1]
            )
        self.model.operatorCodes.append(
            schema.OperatorCodeT(min(number, 127), custom, version, number)
        )
        self.graph.operators.append(operator)

    def result(self, dtype=None, parameters=None, shape=()):
        if self.measured:
            values = self.measured[len(self.results)]
            shape = values.shape
            if dtype is None and parameters is None:
                parameters = self.covering(float(values.min()), float(values.max()))
        self.results.append(self.tensor(shape, dtype or self.dtype, parameters))
        return self.results[-1]

    def op(self, kind, *operands, options=None, dtype=None, span=None, count=None):
        """Operands are tensors, None, or the values of constants. Returns `count` results, or one.

        `span` is INHERITED, or the range that LiteRT demands of a quantised result.
        """
        inputs = [-1 if x is None else x if type(x) is int else self.constant(x) for x in operands]
        parameters = None
        if self.quantised and span == INHERITED:
            parameters = next(filter(None, map(self.parameters, inputs)))
        elif self.quantised and span:
            low, high = span
            if self.form == "int16":
                parameters = quantisation(max(-low, high) / 32768)
            else:
                scale = (high - low) / 256
                lowest = np.iinfo(self.dtype).min
                parameters = quantisation(scale, lowest + min(round(-low / scale), 255))
        outputs = [self.result(dtype, parameters) for _ in range(count or 1)]
        self.operator(kind, inputs, outputs, options)
        return outputs if count else outputs[0]

    def subgraph(self, describe, *like):
        """Adds a graph with inputs like these tensors. `describe` returns its outputs."""
        inner = Net(self.form)
        inner.model, inner.random = self.model, self.random
        shapes = [self.graph.tensors[index].shape for index in like]
        inputs = [inner.input(*s, dtype=self.dtype_of(index)) for s, index in zip(shapes, like)]
        inner.graph.outputs = describe(inner, *inputs)
        self.model.subgraphs.append(inner.graph)
        return len(self.model.subgraphs) - 1

    def contents(self):
        """The results that no operator reads are the outputs."""
        read = {index for operator in self.graph.operators for index in operator.inputs}
        self.graph.outputs = [index for index in self.results if index not in read]
        return serialise(self.model)

    def sample(self, seed):
        random, inputs = np.random.default_rng(seed), {}
        for index, (low, high) in self.input_ranges.items():
            tensor, dtype = self.graph.tensors[index], self.dtype_of(index)
            values = random.uniform(low, high, tensor.shape)
            if tensor.quantization:
                values = quantise(values, tensor.quantization, dtype)
            elif dtype.kind != "f":
                values = values > 0.5 if dtype.kind == "b" else np.floor(values)
            inputs[tensor.name] = np.asarray(values, dtype)
        return inputs


def options(table, **fields):
    return getattr(schema, f"{table}OptionsT")(**fields)


def build(name, describe, form):
    """Runs the float form in LiteRT first, to learn each result's shape and range."""
    seed = zlib.crc32(name.encode())
    draft = Net("float", seed)
    describe(draft)
    with warnings.catch_warnings(action="ignore"):
        interpreter = litert.Interpreter(
            model_content=draft.contents(), experimental_preserve_all_tensors=True
        )
    interpreter.allocate_tensors()
    for index, values in zip(draft.graph.inputs, draft.sample(seed).values()):
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    net = Net(form, seed, [np.array(interpreter.get_tensor(index)) for index in draft.results])
    describe(net)
    return net
