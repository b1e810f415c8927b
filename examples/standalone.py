#!/usr/bin/env python3
"""Records a language model that needs no tokeniser on the device: each run gives the next piece
of text, so a bare-metal image can print it."""

from pathlib import Path
from typing import Any

import decoders
import numpy as np
import torch
from torch import Tensor

NO_TOKEN = -1


def pieces_of(tokenizer: Any, count: int) -> Tensor:
    """Gives each token's bytes, padded with zeros. Alone, a token might lose its first space."""
    anchor = tokenizer("a", add_special_tokens=False).input_ids
    texts = tokenizer.batch_decode([[*anchor, token] for token in range(count)])
    pieces = np.array([text[len(tokenizer.decode(anchor)) :].encode() for text in texts])
    return torch.from_numpy(pieces.view(np.uint8).reshape(count, -1))


class Standalone(decoders.Step):
    """It keeps the position and the last token as state, and follows the prompt until that ends."""

    def __init__(self, model: Any, window: int, pieces: Tensor) -> None:
        super().__init__(model, window)
        self.pieces = pieces
        self.given["prompt"] = torch.zeros(window, dtype=torch.int64)
        self.outputs = ["text", "next_token", "next_position"]

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        given = dict(zip(self.given, inputs))
        prompted = given["prompt"][given["position"]]
        given["token"] = torch.where(prompted == NO_TOKEN, given["token"], prompted)
        logits, *caches = super().forward(*given.values())
        return self.pieces[given["token"]], logits.argmax(0, keepdim=True), self.length, *caches


def main() -> None:
    parser = decoders.make_parser(__doc__, "HuggingFaceTB/SmolLM2-135M")
    decoders.add_language_options(parser)
    parser.add_argument("folder", type=Path, help="write text.gr and prompt.bin here")
    arguments = parser.parse_args()
    tokenizer, prompt, model = decoders.load_language_model(arguments, 1)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    step = Standalone(model, arguments.context, pieces_of(tokenizer, model.config.vocab_size))
    options = ["--state", "token=next_token", "--state", "position=next_position"]
    decoders.record(step, arguments.folder / "text.gr", arguments, options)
    padded = prompt + [NO_TOKEN] * (arguments.context - len(prompt))
    np.array(padded, "<i8").tofile(arguments.folder / "prompt.bin")


if __name__ == "__main__":
    decoders.run(main)
