"""Gives PyTorch modules seeded weights, and exports them with either of PyTorch's exporters."""

import io

import onnx
import torch
from torch import nn

LAYERS = (nn.Conv1d, nn.Conv2d, nn.ConvTranspose2d, nn.Linear)
NORMS = (nn.BatchNorm2d, nn.GroupNorm, nn.LayerNorm)


def seeded(build, *shape):
    """Builds a module whose every layer has outputs of variance 1 on noise of this shape.

    With a framework's initial weights a deep network forgets its input, and so would hide a fault
    in an early layer.
    """
    torch.manual_seed(0)
    module = build().eval()

    def rescale(layer, inputs, output):
        layer.weight /= output.std()
        return layer.forward(*inputs)

    with torch.no_grad():
        hooks = []
        for layer in module.modules():
            _randomise(layer)
            if isinstance(layer, LAYERS):
                hooks.append(layer.register_forward_hook(rescale))
        module(torch.randn(4, *shape))
        for hook in hooks:
            hook.remove()
    return module


def _randomise(layer):
    """Constant parameters would let an exporter share them, or a compiler fold them away."""
    for name, parameter in layer.named_parameters(recurse=False):
        if name == "bias":
            parameter.normal_(0, 0.1)
        elif isinstance(layer, NORMS) or name == "gamma":
            parameter.uniform_(0.7, 1.3)
        elif isinstance(layer, LAYERS):
            parameter.normal_(0, parameter[0].numel() ** -0.5)
    if isinstance(layer, nn.BatchNorm2d):
        layer.running_mean.normal_(0, 0.2)
        layer.running_var.uniform_(0.7, 1.3)


class _Call(nn.Module):
    def __init__(self, module, call):
        super().__init__()
        self.module, self.call = module, call

    def forward(self, *inputs):
        return self.call(self.module, *inputs)


def export(module, inputs, opset=None, call=nn.Module.__call__, **options):
    """With an opset, uses the TorchScript exporter; without one, the newer exporter.

    `call` takes the module and the inputs, and returns the one output.
    """
    arguments = (_Call(module, call).eval(), tuple(inputs.values()))
    options.update(input_names=list(inputs), output_names=["output"])
    with torch.no_grad():
        if opset is None:
            return torch.onnx.export(*arguments, dynamo=True, verbose=False, **options).model_proto
        file = io.BytesIO()
        torch.onnx.export(*arguments, file, dynamo=False, opset_version=opset, **options)
    return onnx.load_from_string(file.getvalue())


def image(side, channels=3):
    return {"image": torch.zeros(1, channels, side, side)}


def export_seeded(build, side, opset=None, channels=3, **options):
    return export(seeded(build, channels, side, side), image(side, channels), opset, **options)
