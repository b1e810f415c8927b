#!/usr/bin/env python3
"""Continues a prompt with a language model from Hugging Face, or a folder, by replay."""

import itertools
from pathlib import Path

import decoders
import gpureplay
import torch
import transformers


def main() -> None:
    parser = decoders.make_parser(__doc__, "HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=decoders.count, default=50, help="default 50")
    parser.add_argument("--context", type=decoders.count, default=512, help="default 512 tokens")
    parser.add_argument("--bits", choices=("4", "8"), help="round the weights to so many")
    arguments = parser.parse_args()
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    prompt = tokenizer(arguments.prompt).input_ids
    if not 0 < len(prompt) <= arguments.context - arguments.tokens + 1:
        parser.error(f"a prompt of {len(prompt)} tokens is empty, or needs a larger --context")
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32)
    ends = decoders.end_tokens(model)
    with decoders.folder_for(arguments) as folder:
        options = ["--bits", arguments.bits] if arguments.bits else []
        container = Path(folder, "decoder.gr")
        decoders.record(decoders.Step(model, arguments.context), container, arguments, options)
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
