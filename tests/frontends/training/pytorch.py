"""Trains networks from PyTorch for 200 steps, by replay and in PyTorch. Usage: pytorch.py GPU [NETWORK]..."""

import io
import sys
import warnings

import gpureplay
import harness
import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

STEPS, BATCH = 200, 4


class Residual(nn.Sequential):
    def forward(self, x):
        return functional.relu(x + super().forward(x))


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.mix, self.head = nn.Embedding(11, 8), nn.Linear(8, 24), nn.Linear(8, 11)
        self.norm, self.widen = nn.LayerNorm(8), nn.Sequential(nn.Linear(8, 16), nn.GELU(), nn.Linear(16, 8))

    def forward(self, tokens):
        x = self.embed(tokens)
        query, key, value = (part.unflatten(2, (2, 4)).transpose(1, 2) for part in self.mix(self.norm(x)).split(8, 2))
        x = x + ((query @ key.transpose(2, 3) / 2).softmax(-1) @ value).transpose(1, 2).flatten(2)
        return self.head(x + self.widen(x))


def classifier():
    block = Residual(nn.Conv2d(8, 8, 3, padding=1, groups=2), nn.BatchNorm2d(8))
    stem = nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    net = nn.Sequential(*stem, block, nn.Conv2d(8, 8, 3, 2, 1), nn.SiLU(), nn.Flatten(), nn.Linear(72, 3))

    def batch():
        labels, x = torch.randint(3, (BATCH,)), torch.randn(BATCH, 1, 12, 12)
        return x + (torch.arange(12) // 4 == labels[:, None, None, None]) / 2, labels

    return net, batch, "cross-entropy", functional.cross_entropy, "sgd"


def language():
    def batch():
        tokens = torch.randint(11, (BATCH, 5))
        return tokens, (tokens * 3 + 1) % 11

    return Transformer(), batch, "cross-entropy", lambda y, target: functional.cross_entropy(y.transpose(1, 2), target), "adam"


def segmenter():
    layers = nn.Conv2d(2, 4, 3, padding=1), nn.Tanh(), nn.AvgPool2d(2), nn.Conv2d(4, 1, 1)

    def batch():
        x = torch.randn(BATCH, 2, 6, 6)
        return x, (x[:, :1] > 0).float()

    net = nn.Sequential(*layers, nn.Upsample(scale_factor=2, mode="bilinear"), nn.Sigmoid())
    return net, batch, "binary-cross-entropy", functional.binary_cross_entropy, "adam"


def autoencoder():
    def batch():
        return (torch.randn(BATCH, 2, 8).cumsum(2) / 3,) * 2

    return nn.Sequential(nn.Conv1d(2, 4, 4, 2, 1), nn.ELU(), nn.ConvTranspose1d(4, 2, 4, 2, 1)), batch, "mse", functional.mse_loss, "sgd"


NETWORKS = {make.__name__: make for make in (classifier, language, segmenter, autoencoder)}


def exported(net, x):
    """The exporter would share parameters that are equal, and fold a normalisation's away."""
    file = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        for values in net.eval().state_dict().values():
            values += (torch.rand(values.shape) / 16).to(values.dtype)
        torch.onnx.export(net, (x,), file, input_names=["x"], dynamo=False, opset_version=20, do_constant_folding=False)
    return onnx.load_from_string(file.getvalue())


def check(gpu, name):
    torch.manual_seed(0)
    net, batch, loss_name, loss_of, kind = NETWORKS[name]()
    options = f"--train=* --loss={loss_name} --optimizer={kind} --learning-rate=0.005 --weight-decay=0.01"
    print(harness.record(gpu, exported(net, batch()[0]), *options.split()), end="")
    make = torch.optim.AdamW if kind == "adam" else lambda *x, **y: torch.optim.SGD(*x, momentum=0.9, **y)
    optimizer, losses = make(net.parameters(), 0.005, weight_decay=0.01), []
    with gpureplay.load("x.gr", "model") as replayed:
        for _ in range(STEPS):
            x, target = batch()
            results = replayed.run({"step.x": x.numpy(), "step.target": target.numpy()}, "step")
            optimizer.zero_grad()
            (loss := loss_of(net(x), target)).backward()
            optimizer.step()
            losses.append([loss.item(), results["step.loss"]])
        (inferred,) = replayed.run({"x": x.numpy()}, "infer").values()
    expected, actual = np.transpose(losses)
    error, first, last = np.abs(expected - actual).max(), expected[:20].mean(), expected[-20:].mean()
    print(f"{gpu}, {name}: the loss falls from {first:.3f} to {last:.3f}, and is within {error:.1e} of PyTorch's")
    assert error < 1e-3 and last < first
    assert {key for key in results if not key.startswith("step.")} == dict(net.named_parameters()).keys()
    np.testing.assert_allclose(inferred, net(x).detach().numpy(), 0, 1e-2)


if __name__ == "__main__":
    for network in sys.argv[2:] or NETWORKS:
        check(sys.argv[1], network)
