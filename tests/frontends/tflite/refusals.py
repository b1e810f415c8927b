"""Checks what is said of files that can't be translated, and that odd but valid ones can."""

import unittest

import compare
import numpy as np
from ai_edge_litert import interpreter as litert
from builder import Net, schema, serialise
from cases import CASES
from cases.control import loop
from gpureplay.frontends.onnx import Refusal
from gpureplay.frontends.onnx.tflite import convert, is_tflite
from gpureplay.frontends.onnx.tflite.reference import Interpreter


class Refusals(unittest.TestCase):
    def assert_refused(self, contents, *lines):
        with self.assertRaises(Refusal) as caught:
            convert(contents)
        self.assertEqual(caught.exception.args, lines)

    def test_every_operator_gets_a_line(self):
        net = Net()
        x = net.input(4)
        net.op("ABS", net.op("UNIQUE", x))
        net.op("SomeonesOwn", x)
        net.op("RESHAPE", x, net.input(2, dtype=np.int32))
        net.op("RESHAPE", x, [3])
        net.op("READ_VARIABLE", x)
        net.op("ADD", x, net.input(3))
        self.assert_refused(
            net.contents(),
            "node 0 't1' (UNIQUE): the shape of its result depends on the data",
            "node 2 't3' (SomeonesOwn): this operator is not supported",
            "node 3 't5' (RESHAPE): input 1 must be constant, and depends on the data",
            "node 4 't7' (RESHAPE): [4] can't become [3]",
            "node 5 't8' (READ_VARIABLE): resource variables are not supported; "
            "export the state as inputs and outputs",
            "node 6 't10' (ADD): ONNX's Add can't take float32[4], float32[3]",
        )

    def test_unsupported_type(self):
        net = Net()
        net.op("ABS", net.input(4, dtype=np.complex64))
        line = "node 0 't1' (ABS): tensor 't0' has the unsupported type COMPLEX64"
        self.assert_refused(net.contents(), line)

    def test_tensor_that_nothing_computes(self):
        net = Net()
        net.op("ABS", net.tensor((4,), np.float32))
        self.assert_refused(net.contents(), "node 0 't1' (ABS): nothing computes tensor 't0'")

    def test_data_of_the_wrong_size(self):
        net = Net()
        net.op("ABS", net.tensor((2**30,), np.float32, data=net.normal(4)))
        line = "the TFLite file is damaged: the data of tensor 0 does not match its shape"
        self.assert_refused(net.contents(), line)

    def test_huge_constant(self):
        net = Net()
        net.op("RANGE", np.int32(0), np.int32(2**30), np.int32(1), dtype=np.int32)
        self.assert_refused(net.contents(), f"node 0 't3' (RANGE): it can't have {2**30} elements")

    def test_loop_that_the_data_ends(self):
        net = Net()
        loop(net, net.input(dtype=np.int32), net.input(5, 4), net.input(1, 4))
        line = "node 0 't4' (WHILE): the number of its iterations depends on the data"
        self.assert_refused(net.contents(), line)

    def test_endless_loop(self):
        net = Net()
        x = net.input(4)
        always = net.subgraph(lambda inner, _: [inner.constant(np.bool_(True))], x)
        unchanged = net.subgraph(lambda _, x: [x], x)
        net.op("WHILE", x, options=schema.WhileOptionsT(always, unchanged))
        self.assert_refused(net.contents(), "node 0 't1' (WHILE): it has more than 2048 iterations")

    def test_endless_recursion(self):
        net = Net()
        net.op("WHILE", net.input(4), options=schema.WhileOptionsT(0, 0))
        line = "the TFLite file is damaged: its graphs call each other without end"
        self.assert_refused(net.contents(), line)

    def test_fault_in_a_called_graph(self):
        net = Net()
        x = net.input(4)
        branch = net.subgraph(lambda inner, x: [inner.op("SomeonesOwn", x)], x)
        net.op("IF", np.bool_(True), x, options=schema.IfOptionsT(branch, branch))
        self.assert_refused(
            net.contents(),
            "node 0 't2' (IF): in a graph that it calls, "
            "node 0 't1' (SomeonesOwn): this operator is not supported",
        )

    def test_foreign_file(self):
        for contents in (b"", b"\x08\x07\x12\x07pytorch"):
            self.assertFalse(is_tflite(contents))
            self.assert_refused(contents, "this is not a TFLite file")


class OddFiles(unittest.TestCase):
    def setUp(self):
        self.net = CASES["classifier-int8"].build()

    def test_names_that_are_missing_or_shared(self):
        for index, tensor in enumerate(self.net.graph.tensors[1:]):
            tensor.name = "t0" if index % 2 else None
        compare.check(self.net.contents(), [self.net.sample(0)], steps=2)

    def test_stored_shapes_of_open_dimensions(self):
        for index in self.net.results:
            tensor = self.net.graph.tensors[index]
            tensor.shapeSignature = [-1] * len(tensor.shape)
            tensor.shape = [1] * len(tensor.shape)
        compare.check(self.net.contents(), [self.net.sample(0)], steps=2)

    def test_weights_after_the_flatbuffer(self):
        expected = convert(self.net.contents())
        start, tail = 2**16, b""
        for buffer in self.net.model.buffers[1:]:
            buffer.offset, buffer.size = start + len(tail), len(buffer.data)
            tail, buffer.data = tail + buffer.data.tobytes(), None
        self.assertEqual(convert(serialise(self.net.model).ljust(start, b"\0") + tail), expected)


class Reference(unittest.TestCase):
    def test_unknown_operator(self):
        net = Net()
        net.op("SomeonesOwn", net.input(4))
        with self.assertRaisesRegex(Refusal, "LiteRT can't run the model: .*SomeonesOwn"):
            Interpreter(net.contents()).run(net.sample(0))

    def test_state_does_not_carry_over(self):
        net = CASES["lstm-clipped-float"].build()
        interpreter = Interpreter(net.contents())
        np.testing.assert_equal(interpreter.run(net.sample(0)), interpreter.run(net.sample(0)))

    def test_float_weights_stay_near_litert_own_arithmetic(self):
        net = CASES["classifier-dynamic"].build()
        own = litert.Interpreter(model_content=net.contents())
        own.allocate_tensors()
        own.set_tensor(net.graph.inputs[0], net.sample(0)["t0"])
        own.invoke()
        (ours,) = Interpreter(net.contents()).run(net.sample(0)).values()
        np.testing.assert_allclose(ours, own.get_tensor(net.graph.outputs[0]), atol=0.02)


if __name__ == "__main__":
    unittest.main()
