"""Graphs of several layers."""

import numpy as np
from builder import INHERITED, options
from flatbuffers import flexbuffers

from .layers import ACTIVATIONS, connect, convolve, convolve_depthwise, pool
from .registry import BYTES, case, family


@case((*BYTES, "float16", "dynamic"), steps=2)
def classifier(net):
    relu6 = {"fusedActivationFunction": ACTIVATIONS.RELU6}
    stem = convolve(net, net.input(1, 16, 16, 3), 3, 8, stride=(2, 2), **relu6)
    wide = convolve_depthwise(net, convolve(net, stem, 8, 16, (1, 1), **relu6), 16, **relu6)
    block = net.op("ADD", stem, convolve(net, wide, 16, 8, (1, 1)), options=options("Add"))
    pooled = pool(net, "AVERAGE_POOL_2D", block, (4, 4), stride=(4, 4))
    logits = connect(net, net.op("RESHAPE", pooled, [1, -1], span=INHERITED), 32, 10)
    net.op("SOFTMAX", logits, options=options("Softmax", beta=1), span=(0, 1))


@family(
    ("float", "uint8"),
    {
        "fast": {"nms_score_threshold": 0.1},
        "few": {"nms_score_threshold": 0.98},
        "by-class": {"nms_score_threshold": 0.3, "use_regular_nms": True},
    },
)
def detection(net, **settings):
    anchors = 24
    settings |= {"max_detections": 6, "max_classes_per_detection": 1, "num_classes": 3}
    settings |= {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    settings |= {"nms_iou_threshold": 0.3}
    inputs = [net.input(1, anchors, 4), net.input(1, anchors, 4, low=0, high=1)]
    inputs.append(net.reals(net.random.uniform(0.2, 0.7, (anchors, 4))))
    outputs = [net.result(np.float32) for _ in range(4)]
    encoded = list(flexbuffers.Dumps(settings))
    net.operator("TFLite_Detection_PostProcess", inputs, outputs, customOptions=encoded)
