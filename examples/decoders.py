"""Exports a decoder of Hugging Face's transformers as one step, and runs it token by token.

The step takes a token and its position. It writes that position's row of each layer's cache with
TensorScatter, and its Attention nodes stop there. grrec-onnx keeps the caches on the GPU.
"""

import argparse
import io
import subprocess
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gpureplay
import numpy as np
import onnx
import torch
import transformers
from torch import Tensor

# PyTorch's tracing exporter stops at 20. The nodes that it writes mean the same in 24.
EXPORTED_OPSET, CACHE_OPSET = 20, 24
ATTENTION = "gpureplay"
UNSUPPORTED = ("softcap", "s_aux", "head_mask", "position_bias")


class Scatter(torch.autograd.Function):
    @staticmethod
    def forward(_context: Any, cache: Tensor, row: Tensor, position: Tensor) -> Tensor:
        return cache.index_copy(2, position, row)

    @staticmethod
    def symbolic(graph: Any, cache: Any, row: Any, position: Any) -> Any:
        return graph.op("later::TensorScatter", cache, row, position).setType(cache.type())


class Attend(torch.autograd.Function):
    """Tracing needs only the shape of the result."""

    @staticmethod
    def forward(_context: Any, query: Tensor, *_: Any) -> Tensor:
        return query.clone()

    @staticmethod
    def symbolic(graph: Any, query: Any, keys: Any, values: Any, length: Any, scale: float) -> Any:
        node = graph.op("later::Attention", query, keys, values, length, scale_f=scale)
        return node.setType(query.type())


class Step(torch.nn.Module):
    """`decode` calls the model, whose attention then comes here."""

    def __init__(self, model: Any, window: int) -> None:
        super().__init__()
        self.model, self.window = model, window
        self.given = {name: torch.zeros(1, dtype=torch.int64) for name in ("token", "position")}
        self.written: dict[str, Tensor] = {}
        self.outputs = ["logits"]
        transformers.AttentionInterface.register(ATTENTION, self.attend)

    def decode(self, token: Tensor, position: Tensor) -> Any:
        return self.model(input_ids=token, position_ids=position, use_cache=False)

    def write(self, name: str, row: Tensor) -> Tensor:
        """The first call, which is not traced, finds the caches' shapes."""
        if name not in self.given:
            self.given[name] = torch.zeros(*row.shape[:2], self.window, row.shape[3])
        self.written[name] = Scatter.apply(self.given[name], row, self.given["position"])
        return self.written[name]

    def attend(
        self, layer: Any, query: Tensor, key: Tensor, value: Tensor, _mask: Any, **options: Any
    ) -> tuple[Tensor, None]:
        is_windowed = (options.get("sliding_window") or self.window) < self.window
        if is_windowed or any(options.get(name) is not None for name in UNSUPPORTED):
            raise ValueError("this example exports only plain attention over the whole context")
        keys = self.write(f"past.{layer.layer_idx}.key", key)
        values = self.write(f"past.{layer.layer_idx}.value", value)
        scale = options.get("scaling") or int(query.shape[-1]) ** -0.5
        return Attend.apply(query, keys, values, self.length, scale).transpose(1, 2), None

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        self.given = dict(zip(self.given, inputs))
        token, position = self.given["token"], self.given["position"]
        self.length = position + 1
        logits = self.decode(token[None], position[None]).logits
        return logits[0, 0], *self.written.values()

    def export(self) -> onnx.ModelProto:
        self.model.set_attn_implementation(ATTENTION)
        with torch.no_grad():
            self(*self.given.values())
        if not self.written:
            raise ValueError("this model does not use the attention interface of transformers")
        outputs = [*self.outputs, *(name.replace("past", "present") for name in self.written)]
        exported = to_onnx(self, self.given, outputs)
        self.model.set_attn_implementation("eager")
        return exported


def to_onnx(module: Any, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> onnx.ModelProto:
    file = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            opset_version=EXPORTED_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for node in model.graph.node:
        node.domain = ""
        if node.op_type == "Attention":
            # The length comes after three optional inputs.
            node.input[3:] = ["", "", "", node.input[3]]
    del model.opset_import[:]
    model.opset_import.add(version=CACHE_OPSET)
    return model


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser(description: str, example: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("model", help=f"a folder, or a name such as {example}")
    add("--gpu", default="mali-g52", help="record for this GPU or board (default mali-g52)")
    add("--bits", choices=("4", "8"), help="round the weights to so many")
    return parser


def add_replay_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--device", help="replay on this device (default: the best that this machine has)")
    add("--keep", metavar="FOLDER", type=Path, help="write the containers here")
    add("--check", action="store_true", help="compare the tokens with PyTorch's, on the CPU")


def add_language_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt")
    parser.add_argument("--context", type=count, default=512, help="default 512 tokens")


def load_language_model(arguments: argparse.Namespace, more: int) -> tuple[Any, list[int], Any]:
    """Gives the tokeniser, the prompt's tokens and the model, if `more` tokens have room."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    prompt = tokenizer(arguments.prompt).input_ids
    if not prompt:
        raise ValueError("the prompt is empty")
    if (needed := len(prompt) + more - 1) > arguments.context:
        raise ValueError(f"this needs a --context of {needed} tokens")
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32)
    return tokenizer, prompt, model


def folder_for(arguments: argparse.Namespace) -> AbstractContextManager[Path | str]:
    if not arguments.keep:
        return TemporaryDirectory()
    arguments.keep.mkdir(parents=True, exist_ok=True)
    return nullcontext(arguments.keep)


def record(
    part: Any, container: Path, arguments: argparse.Namespace, options: Sequence[str] = ()
) -> None:
    options = [*options, *(["--bits", arguments.bits] if arguments.bits else [])]
    with TemporaryDirectory() as folder:
        onnx.save(part.export(), path := Path(folder, container.stem + ".onnx"))
        command = ["grrec-onnx", "--gpu", arguments.gpu, *options, "-o", container, path]
        if status := subprocess.call(command):
            sys.exit(status)


def end_tokens(model: Any) -> list[int]:
    ends = model.generation_config.eos_token_id
    return [ends] if isinstance(ends, int) else list(ends or [])


def window_of(network: gpureplay.Network) -> int:
    return network.ports["past.0.key"].shape[2]


def logits_after(network: gpureplay.Network, token: int, position: int) -> Any:
    return network.run({"token": np.array([token]), "position": np.array([position])})["logits"]


def greedy(
    network: gpureplay.Network,
    prompt: Sequence[int],
    ends: Collection[int],
    banned: Sequence[int] = (),
    banned_first: Sequence[int] = (),
) -> Iterator[int]:
    """Gives the likeliest tokens after the prompt, until one of `ends` or a full cache."""
    for position, token in enumerate(prompt[:-1]):
        logits_after(network, token, position)
    token, avoided = prompt[-1], [*banned, *banned_first]
    for position in range(len(prompt) - 1, window_of(network)):
        logits = logits_after(network, token, position)
        logits[avoided] = -np.inf
        token, avoided = int(logits.argmax()), list(banned)
        if token in ends:
            return
        yield token


def show(text: str) -> None:
    """A model may say anything, and a terminal would act on control characters."""
    print("".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text))


def compare(tokens: list[int], expected: list[int], ends: Collection[int]) -> None:
    expected = expected[:-1] if expected and expected[-1] in ends else expected
    if tokens != expected:
        raise ValueError(f"the tokens are {tokens}, but PyTorch gives {expected}")
    print(f"All {len(tokens)} tokens equal PyTorch's.", file=sys.stderr)


def run(main: Callable[[], None]) -> None:
    transformers.logging.set_verbosity_error()
    try:
        main()
    except (gpureplay.Error, OSError, RuntimeError, ValueError) as error:
        sys.exit(f"{Path(sys.argv[0]).stem}: {error}")
