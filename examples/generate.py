#!/usr/bin/env python3
"""Continues a prompt with a language model from Hugging Face, or a folder, by replay."""

import itertools
from pathlib import Path

import decoders
import gpureplay
import torch


def main() -> None:
    parser = decoders.make_parser(__doc__, "HuggingFaceTB/SmolLM2-135M")
    decoders.add_language_options(parser)
    decoders.add_replay_options(parser)
    parser.add_argument("--tokens", type=decoders.count, default=50, help="default 50")
    arguments = parser.parse_args()
    tokenizer, prompt, model = decoders.load_language_model(arguments, arguments.tokens)
    ends = decoders.end_tokens(model)
    with decoders.folder_for(arguments) as folder:
        container = Path(folder, "decoder.gr")
        decoders.record(decoders.Step(model, arguments.context), container, arguments)
        with gpureplay.load(container, arguments.device) as network:
            following = decoders.greedy(network, prompt, ends)
            tokens = list(itertools.islice(following, arguments.tokens))
    decoders.show(tokenizer.decode(prompt + tokens, skip_special_tokens=True))
    if arguments.check:
        expected = model.generate(
            torch.tensor([prompt]), do_sample=False, max_new_tokens=arguments.tokens
        )
        decoders.compare(tokens, expected[0, len(prompt) :].tolist(), ends)


if __name__ == "__main__":
    decoders.run(main)
