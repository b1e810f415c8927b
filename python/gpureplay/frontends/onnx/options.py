"""The command line. This needs none of the packages that recording does."""

import argparse
import math
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from typing import NoReturn

from . import NAME, say
from .files import would_overwrite

EXIT_USAGE = 2
MOST_SHAPES = 32
LOSS_KINDS = ("cross-entropy", "binary-cross-entropy", "mse")
LARGEST_FLOAT32 = 3.4e38


@dataclass
class Shape:
    """One --shape. The name is an input's or an open dimension's, or empty for the only input."""

    name: str
    sizes: list[int]


@dataclass
class Sample:
    """One --sample. The name is an input's, or empty for the only input."""

    name: str
    path: str


@dataclass
class StatePair:
    """One --state."""

    source: str
    result: str


@dataclass
class Loss:
    """--loss. The output's name is empty for the only one."""

    output: str
    kind: str


class Options(argparse.Namespace):
    model: str
    output: str
    gpu: str | None
    shapes: list[Shape]
    samples: list[Sample]
    weights: list[str]
    states: list[StatePair]
    finds_cache: bool
    camera: bool
    scale: float | None
    mean: list[float] | None
    std: list[float] | None
    bgr: bool
    tolerance: float | None
    steps: int | None
    check: bool
    tune: bool
    fp16: bool
    bits: int | None
    trained: list[str]
    loss: Loss | None
    optimizer: str | None
    learning_rate: float | None
    momentum: float | None
    weight_decay: float | None
    loaded: list[str]

    def writes_model(self) -> bool:
        return self.destination().endswith(".onnx") and bool(self.loaded)

    def destination(self) -> str:
        """--check writes no file, but lists the ports."""
        return "-" if self.check else self.output

    def shape_sets(self) -> dict[str, list[Shape]]:
        """The n-th shapes of all names go together, and a name with fewer repeats its last.

        Each set is listed by the suffix of its entry and ports, which is empty for the only one.
        """
        lists: dict[str, list[Shape]] = {}
        for given in self.shapes:
            lists.setdefault(given.name, []).append(given)
        sets = {}
        for number in range(max(map(len, lists.values()), default=1)):
            chosen = [items[min(number, len(items) - 1)] for items in lists.values()]
            varying = [x for given in chosen if len(lists[given.name]) > 1 for x in given.sizes]
            sets["@" + "x".join(map(str, varying)) if varying else ""] = chosen
        return sets

    def describes_images(self) -> bool:
        return (
            self.bgr
            or self.camera
            or any(value is not None for value in (self.scale, self.mean, self.std))
        )


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(message)
        print(f"Try '{NAME} --help' for more information.", file=sys.stderr)
        sys.exit(EXIT_USAGE)


def shape(text: str) -> Shape:
    name, _, sizes = text.rpartition("=")
    parts = re.split(r"\s*[,xX]\s*", sizes.strip(" []()"))
    if not all(re.fullmatch("[0-9]{1,9}", part) for part in parts):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a shape; write whole numbers, as in data=1,3,224,224"
        )
    return Shape(name, [int(part) for part in parts])


def sample(text: str) -> Sample:
    name, equals, path = text.partition("=")
    return Sample(name, path) if equals and not os.path.isfile(text) else Sample("", text)


def state_pair(text: str) -> StatePair:
    source, _, result = text.partition("=")
    if not source or not result:
        raise argparse.ArgumentTypeError(f"'{text}' is not a pair; write INPUT=OUTPUT")
    return StatePair(source, result)


def loss(text: str) -> Loss:
    output, _, kind = text.rpartition("=")
    if kind not in LOSS_KINDS:
        raise argparse.ArgumentTypeError(f"'{kind}' is none of {', '.join(LOSS_KINDS)}")
    return Loss(output, kind)


def real(text: str) -> float:
    """A number, or a fraction such as 1/255."""
    numerator, slash, denominator = text.partition("/")
    try:
        value = float(numerator) / float(denominator if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number, such as 0.5 or 1/255")
    return value


def per_channel(text: str) -> list[float]:
    values = [real(part) for part in text.split(",")]
    if len(values) not in (1, 3):
        raise argparse.ArgumentTypeError(f"give one number or three, not '{text}'")
    return values


def add_training(parser: Parser) -> None:
    add = parser.add_argument_group("Training").add_argument
    add(
        "--train",
        metavar="PATTERN",
        action="append",
        default=[],
        dest="trained",
        help="add an entry that trains the weights whose names, or whose nodes' names, match",
    )
    add("--loss", metavar="[OUTPUT=]KIND", type=loss, help=", ".join(LOSS_KINDS))
    add("--optimizer", choices=("sgd", "adam"), help="default sgd")
    add("--learning-rate", metavar="R", type=real, help="default 0.01, or 0.001 for Adam")
    add("--momentum", metavar="M", type=real, help="default 0.9; for Adam, its first beta")
    add("--weight-decay", metavar="D", type=real, help="default 0; for Adam, it is AdamW's")
    add(
        "--load",
        metavar="FILE",
        action="append",
        default=[],
        dest="loaded",
        help="take weights from this .npz file; with -o FILE.onnx, write the model that has them",
    )


def training_errors(options: Options) -> list[tuple[bool, str]]:
    numbers = options.learning_rate, options.momentum, options.weight_decay
    trains, destination = bool(options.trained), options.destination()
    return [
        (trains and not options.loss, "--train needs a --loss"),
        (
            not trains and any(x is not None for x in (options.loss, options.optimizer, *numbers)),
            "a loss or an optimizer needs --train, to name the weights",
        ),
        (
            not all(0 <= (x or 0) < LARGEST_FLOAT32 for x in numbers),
            "--learning-rate, --momentum and --weight-decay can't be negative, or beyond float32",
        ),
        ((options.momentum or 0) >= 1, "--momentum must be less than 1"),
        (
            trains and any([options.states, options.weights, options.fp16, options.bits]),
            "--train can't go with --state, --weight, --fp16 or --bits",
        ),
        (
            trains and len(options.shape_sets()) > 2,
            "--train takes up to two shapes: the step's, and then the inference's",
        ),
        (
            trains and destination.endswith((".gro", ".onnx")),
            "--train makes two entries; write a container",
        ),
        (
            any(would_overwrite(destination, path) for path in options.loaded),
            "the output would overwrite the weights",
        ),
    ]


def make_parser(version: str) -> Parser:
    parser = Parser(
        prog=NAME,
        usage="%(prog)s [OPTION...] -o CONTAINER MODEL",
        description="Compile an ONNX or TFLite model, record it, and check the result.",
    )
    add = parser.add_argument
    add("model", metavar="MODEL", help="the ONNX or TFLite file; - is standard input")
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="write the container to FILE, or an object if it ends in .gro",
    )
    add("--gpu", help="record for this GPU or board, such as rpi5 (default: this machine's GPU)")
    add(
        "--shape",
        metavar="[NAME=]SIZES",
        type=shape,
        action="append",
        default=[],
        dest="shapes",
        help="fix an input's shape (data=1,3,224,224) or an open dimension (N=1); repeat it for "
        "several shapes",
    )
    add(
        "--state",
        metavar="IN=OUT",
        type=state_pair,
        action="append",
        default=[],
        dest="states",
        help="feed this output back to this input, as one state port that starts as zeros",
    )
    add(
        "--no-cache",
        action="store_false",
        dest="finds_cache",
        help="leave a decoder's past and present tensors as plain inputs and outputs",
    )
    add(
        "--sample",
        metavar="[NAME=]FILE",
        type=sample,
        action="append",
        default=[],
        dest="samples",
        help="also compare with the reference on this input",
    )
    add(
        "--weight",
        metavar="PATTERN",
        action="append",
        default=[],
        dest="weights",
        help="make ports of the constants whose names match, so that they can be replaced",
    )
    add(
        "--tolerance",
        metavar="T",
        type=real,
        help="let floats differ from the reference's by T times the largest (default 0.001)",
    )
    add(
        "--steps",
        metavar="N",
        type=int,
        help="let quantised results differ by N steps (default 3)",
    )
    add("--fp16", action="store_true", help="store weights as float16; sums stay float32")
    add("--bits", type=int, choices=(4, 8), help="store the weights of products in 4 or 8 bits")
    add("--tune", action="store_true", help="search longer for fast kernels, and remember them")
    add("--check", action="store_true", help="do everything but write, and list the ports")
    add("-V", "--version", action="version", version=f"{NAME} (GPUReplay) {version}")
    add = parser.add_argument_group(
        "Images", "An element is (sample * scale - mean) / std; samples run to 255."
    ).add_argument
    add(
        "--camera",
        action="store_true",
        help="take images as bytes in HWC order, and scale them on the GPU",
    )
    add("--scale", metavar="S", type=real, help="default 1/255")
    add("--mean", metavar="M[,M,M]", type=per_channel, help="default 0")
    add("--std", metavar="D[,D,D]", type=per_channel, help="default 1")
    add("--bgr", action="store_true", help="the model takes blue first")
    add_training(parser)
    return parser


def parse(version: str, arguments: list[str]) -> Options:
    parser = make_parser(version)
    # argparse would take a list such as -1,-1,-1 for an option.
    parser._negative_number_matcher = re.compile(r"-[\d.]")
    options = parser.parse_args(arguments, namespace=Options())
    ends = [[pair.source for pair in options.states], [pair.result for pair in options.states]]
    shape_count = len(options.shape_sets())
    repeats = Counter(given.name for given in options.shapes).values()
    for is_wrong, message in (
        (not options.output and not options.check, "name the container to write, with -o FILE"),
        (
            would_overwrite(options.destination(), options.model),
            "the output would overwrite the model",
        ),
        (options.output == "-" and os.isatty(1), "a container is binary; name a file or a pipe"),
        (shape_count < max(repeats, default=1), "--shape gives the same thing twice"),
        (shape_count > MOST_SHAPES, f"a container may have up to {MOST_SHAPES} shapes"),
        (
            shape_count > 1 and options.destination().endswith(".gro"),
            "an object has one shape; write a container",
        ),
        (any(len(set(x)) < len(x) for x in ends), "--state names the same tensor twice"),
        (
            shape_count > 1 and any(given.path == "-" for given in options.samples),
            "with several shapes, a sample must be a file",
        ),
        (
            any(would_overwrite(options.destination(), given.path) for given in options.samples),
            "the output would overwrite a sample",
        ),
        (
            min(options.tolerance or 0, options.steps or 0) < 0,
            "--tolerance and --steps can't be negative",
        ),
        (
            [options.model, *(given.path for given in options.samples)].count("-") > 1,
            "standard input can be read only once",
        ),
        (0 in [options.scale, *(options.std or [])], "--scale and --std can't be 0"),
        *training_errors(options),
    ):
        if is_wrong:
            parser.error(message)
    options.finds_cache &= not options.trained
    return options
