"""Operators that run other graphs."""

import numpy as np
from builder import options, schema

from .layers import connect
from .registry import case


def loop(net, limit, table, state):
    """As converters write a recurrent layer that has no operator of its own."""

    def condition(inner, time, limit, *_):
        return [inner.op("LESS", time, limit, dtype=bool)]

    def body(inner, time, limit, table, state):
        row = inner.op("GATHER", table, time, options=options("Gather"))
        mixed = inner.op("ADD", connect(inner, state, 4, 4), row, options=options("Add"))
        later = inner.op("ADD", time, np.int32(1), options=options("Add"), dtype=np.int32)
        return [later, limit, table, inner.op("TANH", mixed)]

    carried = [net.constant(0), limit, table, state]
    graphs = [net.subgraph(describe, *carried) for describe in (condition, body)]
    outputs = [net.result(net.dtype_of(index)) for index in carried]
    net.operator("WHILE", carried, outputs, schema.WhileOptionsT(*graphs))


@case(("float", "dynamic"))
def counted_loop(net):
    loop(net, net.constant(5), net.input(5, 4), net.input(1, 4))


@case()
def branches(net):
    x = net.input(3, 4)
    graphs = [
        net.subgraph(lambda inner, x, kind=kind: [inner.op(kind, x)], x) for kind in ("SIN", "COS")
    ]
    flag = net.input(1, low=0, high=1, dtype=bool)
    for condition in (flag, net.op("LOGICAL_NOT", flag, dtype=bool), net.constant(np.bool_([0]))):
        net.operator("IF", [condition, x], [net.result()], schema.IfOptionsT(*graphs))


@case()
def composite(net):
    x = net.input(3, 4)
    parts = net.subgraph(lambda inner, x: [inner.op("SIN", connect(inner, x, 4, 4))], x)
    chosen = schema.StableHLOCompositeOptionsT("example.layer", parts, np.zeros(0, np.uint8))
    kind = schema.BuiltinOptions2.StableHLOCompositeOptions
    for _ in range(2):
        y = net.result(shape=(3, 4))
        net.operator(
            "STABLEHLO_COMPOSITE", [x], [y], builtinOptions2Type=kind, builtinOptions2=chosen
        )
        x = y
