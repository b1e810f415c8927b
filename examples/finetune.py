#!/usr/bin/env python3
"""Fine-tunes an image classifier by replay, on a folder that has a subfolder for each class."""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import decoders
import gpureplay
import numpy as np
import onnx
import torch
import transformers
from torch.utils.data import DataLoader, random_split
from torchvision import datasets, transforms

IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
HELD_OUT = 0.2
# The label that a step leaves out of its loss.
UNUSED = -1


def export(name: str, class_count: int, size: int, path: Path) -> dict[str, Any]:
    """The model gets a new last layer. Gives the mean and deviation that it expects of pixels."""
    model = transformers.AutoModelForImageClassification.from_pretrained(
        name, num_labels=class_count, ignore_mismatched_sizes=True, dtype=torch.float32
    )
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(),
            (torch.zeros(1, 3, size, size),),
            path,
            input_names=["image"],
            output_names=["scores"],
            dynamic_axes={"image": {0: "N"}},
            opset_version=decoders.EXPORTED_OPSET,
            dynamo=False,
        )
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    if hasattr(processor, "data_config"):
        return {key: processor.data_config[key] for key in IMAGENET}
    return {"mean": processor.image_mean, "std": processor.image_std}


def last_layer(graph: onnx.GraphProto) -> list[str]:
    """The weights of the last product, and any that come after it."""
    weights, found = {x.name for x in graph.initializer if x.data_type == x.FLOAT and x.dims}, []
    for node in reversed(graph.node):
        found += [name for name in node.input if name in weights]
        if node.op_type in ("Conv", "Gemm", "MatMul"):
            break
    return found


def grrec_onnx(*arguments: str | Path) -> None:
    if status := subprocess.call(["grrec-onnx", *arguments]):
        sys.exit(status)


def record(model: Path, container: Path, arguments: argparse.Namespace) -> str:
    """Gives the name of the model's input."""
    graph = onnx.load(model, load_external_data=False).graph
    weights = {tensor.name for tensor in graph.initializer}
    image = next(value.name for value in graph.input if value.name not in weights)
    grrec_onnx(
        f"--gpu={arguments.gpu}",
        f"--shape={image}={arguments.batch},3,{arguments.size},{arguments.size}",
        *(f"--train={pattern}" for pattern in arguments.train or last_layer(graph)),
        *("--loss=cross-entropy", "--optimizer=adam", f"--learning-rate={arguments.rate}"),
        *("-o", container, model),
    )
    return str(image)


def batches(images: Any, size: int) -> Iterator[tuple[Any, Any]]:
    """A container has one size of batch, so the last is filled up."""
    for pixels, labels in DataLoader(images, size, shuffle=True):
        missing = size - len(labels)
        padded = np.pad(pixels, [(0, missing), (0, 0), (0, 0), (0, 0)])
        yield padded, np.pad(labels, (0, missing), constant_values=UNUSED)


def accuracy(network: gpureplay.Network, port: str, images: Any) -> str:
    right = 0
    for pixels, labels in batches(images, network.ports[port].shape[0]):
        (scores,) = network.run({port: pixels}, "infer").values()
        right += int((scores.reshape(len(labels), -1).argmax(1) == labels).sum())
    return f"{right / len(images):.1%} of {len(images)} held-out images"


def train(network: gpureplay.Network, port: str, images: Any, epochs: int) -> Mapping[str, Any]:
    """Gives the last step's results, which include the weights."""
    for epoch in range(1, epochs + 1):
        losses = []
        for pixels, labels in batches(images, network.ports[port].shape[0]):
            inputs = {f"step.{port}": pixels, "step.target": labels}
            losses.append((results := network.run(inputs, "step"))["step.loss"])
        print(f"epoch {epoch}: {len(losses)} steps, mean loss {np.mean(losses):.3f}", flush=True)
    return results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("model", help="a name such as timm/resnet18.a1_in1k, a folder, or an ONNX file")
    add("images", help="the folder of images")
    add("-o", "--output", default="finetuned.onnx", help="default finetuned.onnx")
    add("--gpu", default="mali-g52", help="record for this GPU or board (default mali-g52)")
    add("--device", help="replay on this device (default: the best that this machine has)")
    add("--train", action="append", metavar="PATTERN", help="default: the last layer")
    add("--size", type=decoders.count, default=224, help="of an image's side; default 224")
    add("--batch", type=decoders.count, default=8, help="default 8")
    add("--epochs", type=decoders.count, default=1, help="default 1")
    add("--rate", type=float, default=0.003, help="Adam's learning rate; default 0.003")
    arguments = parser.parse_args()
    if not arguments.output.endswith(".onnx") or not Path(arguments.output).parent.is_dir():
        parser.error("the output must be an .onnx file, in a folder that exists")
    if Path(arguments.output).resolve() == Path(arguments.model).resolve():
        parser.error("the output would overwrite the model")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    torch.manual_seed(0)
    images = datasets.ImageFolder(arguments.images)
    if (tested := round(len(images) * HELD_OUT)) < 1:
        raise ValueError(f"{arguments.images} has too few images to hold some out")
    training, held_out = random_split(images, [len(images) - tested, tested])
    with TemporaryDirectory() as folder:
        model, container, weights = (Path(folder, x) for x in ("x.onnx", "x.gr", "weights.npz"))
        if arguments.model.endswith(".onnx"):
            model, pixels = Path(arguments.model), IMAGENET
        else:
            pixels = export(arguments.model, len(images.classes), arguments.size, model)
        crop = transforms.Resize(arguments.size), transforms.CenterCrop(arguments.size)
        scale = transforms.ToTensor(), transforms.Normalize(**pixels)
        images.transform = transforms.Compose([*crop, *scale])
        port = record(model, container, arguments)
        with gpureplay.load(container, arguments.device) as network:
            print(f"before: {accuracy(network, port, held_out)}", flush=True)
            np.savez(weights, **train(network, port, training, arguments.epochs))
            grrec_onnx("--load", weights, "-o", arguments.output, model)
            print(f"after: {accuracy(network, port, held_out)}")
    decoders.show(f"{arguments.output} has the classes {', '.join(images.classes)}, in that order")


if __name__ == "__main__":
    decoders.run(main)
