"""Writes deep.tflite: int8 residual blocks, enough for one rounding to spread over many steps."""

from pathlib import Path

from builder import build, options
from cases.layers import ACTIVATIONS, convolve, convolve_depthwise

BLOCKS = 10


def describe(net):
    relu = {"fusedActivationFunction": ACTIVATIONS.RELU}
    x = convolve(net, net.input(1, 24, 24, 3), 3, 8)
    for _ in range(BLOCKS):
        wide = convolve_depthwise(net, convolve(net, x, 8, 16, (1, 1), **relu), 16)
        narrow = convolve(net, net.op("HARD_SWISH", wide), 16, 8, (1, 1))
        x = net.op("ADD", x, narrow, options=options("Add"))


Path("deep.tflite").write_bytes(build("deep", describe, "int8").contents())
