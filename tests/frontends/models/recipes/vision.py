"""Image networks from torchvision and timm."""

from functools import partial

import timm
from safetensors.torch import load_file
from torch import nn
from torchvision import models

from .exporting import export, export_seeded, image
from .hub import fetch


def trained(network):
    module = timm.create_model(network.weights.removeprefix("timm/"))
    module.load_state_dict(load_file(fetch(network, "model.safetensors") / "model.safetensors"))
    return module.eval()


def alexnet(_):
    return export_seeded(models.alexnet, 224, opset=9)


def squeezenet_1_1(_):
    return export_seeded(models.squeezenet1_1, 224, opset=12)


def resnet_18(network):
    return export(trained(network), image(224), opset=17)


def resnet_50(network):
    return export(trained(network), image(96))


def mobilenet_v2(network):
    return export(trained(network), image(224), opset=10)


def mobilenet_v3_small(network):
    return export(trained(network), image(224))


def vgg_11(_):
    def build():
        # The published classifier is 500 MB, and AlexNet already has large matrices.
        head = [nn.Linear(2048, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 10)]
        features = models.vgg.make_layers(models.vgg.cfgs["A"])
        return nn.Sequential(features, nn.Flatten(), *head)

    return export_seeded(build, 64, opset=8)


def googlenet(_):
    return export_seeded(partial(models.googlenet, aux_logits=False, init_weights=False), 96, 14)


def densenet_bc(_):
    return export_seeded(partial(models.DenseNet, 12, (6, 6, 6), 24, num_classes=10), 32, 15)


def shufflenet_v2(_):
    return export_seeded(models.shufflenet_v2_x0_5, 224, opset=11)


def efficientnet_b0(_):
    return export_seeded(models.efficientnet_b0, 128, opset=16)


def regnet_y_400mf(_):
    return export_seeded(models.regnet_y_400mf, 128, opset=18)


def convnext_atto(_):
    return export_seeded(partial(timm.create_model, "convnext_atto"), 128)


def vit_tiny(network):
    return export(trained(network), image(224), opset=17)


def swin(_):
    sizes = {"embed_dim": 48, "depths": (2, 2), "num_heads": (3, 6), "window_size": 4}
    return export_seeded(partial(timm.models.SwinTransformer, 64, num_classes=10, **sizes), 64)


def lraspp(_):
    build = partial(models.segmentation.lraspp_mobilenet_v3_large, weights_backbone=None)
    return export_seeded(build, 128, opset=19, call=lambda module, x: module(x)["out"])
