"""Trained networks in float16 and 8-bit integers, as ONNX Runtime's tools convert them."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16
from samples import image_tensor

from .exporting import export, image
from .vision import trained


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, network, side):
        random = np.random.default_rng(0)
        shape = (1, 3, side, side)
        self.feeds = ({"image": image_tensor(random, shape, network.pixels)} for _ in range(16))

    def get_next(self):
        return next(self.feeds, None)


def quantised(network, side, **options):
    model = export(trained(network), image(side), opset=17)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "integer.onnx")
        onnx.save(model, source)
        quantization.quantize_static(source, result, Calibration(network, side), **options)
        return onnx.load(result)


def resnet_18_float16(network):
    return convert_float_to_float16(export(trained(network), image(64), opset=17))


def resnet_18_qoperator(network):
    # ONNX Runtime's kernels for uint8 by int8 saturate on some processors, so both are uint8.
    unsigned = quantization.QuantType.QUInt8
    form = quantization.QuantFormat.QOperator
    return quantised(network, 96, quant_format=form, activation_type=unsigned, weight_type=unsigned)


def mobilenet_v2_qdq(network):
    return quantised(network, 128, quant_format=quantization.QuantFormat.QDQ, per_channel=True)
