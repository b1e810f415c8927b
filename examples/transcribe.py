#!/usr/bin/env python3
"""Transcribes a recording of up to 30 seconds with a Whisper model, by replay."""

from pathlib import Path
from typing import Any

import decoders
import gpureplay
import numpy as np
import onnx
import soundfile
import soxr
import torch
import transformers
from torch import Tensor


def heard_names(model: Any) -> list[str]:
    layers = range(model.config.decoder_layers)
    return [f"heard.{layer}.{part}" for layer in layers for part in ("key", "value")]


class Encoder(torch.nn.Module):
    """It also makes the keys and values that the decoder reads, so that no token pays for them."""

    def __init__(self, model: Any, features: Tensor) -> None:
        super().__init__()
        self.model, self.features = model, features

    def forward(self, features: Tensor) -> list[Tensor]:
        heard = self.model.model.encoder(features).last_hidden_state
        return [
            project(heard).unflatten(2, (layer.encoder_attn.num_heads, -1)).transpose(1, 2)
            for layer in self.model.model.decoder.layers
            for project in (layer.encoder_attn.k_proj, layer.encoder_attn.v_proj)
        ]

    def export(self) -> onnx.ModelProto:
        self.model.set_attn_implementation("eager")
        features = {"features": torch.zeros_like(self.features)}
        return decoders.to_onnx(self, features, heard_names(self.model))


class Decoder(decoders.Step):
    def __init__(self, model: Any) -> None:
        config = model.config
        super().__init__(model, config.max_target_positions)
        heads = config.decoder_attention_heads
        shape = 1, heads, config.max_source_positions, config.d_model // heads
        self.given |= {name: torch.zeros(shape) for name in heard_names(model)}

    def decode(self, token: Tensor, position: Tensor) -> Any:
        # The keys and values that the model makes of this are not used, and so not exported.
        unused = torch.zeros(1, 1, self.model.config.d_model)
        return self.model(
            encoder_outputs=(unused,),
            decoder_input_ids=token,
            decoder_position_ids=position,
            use_cache=False,
        )

    def attend(
        self, layer: Any, query: Tensor, *others: Any, **options: Any
    ) -> tuple[Tensor, None]:
        if layer.is_causal:
            return super().attend(layer, query, *others, **options)
        keys, values = (self.given[f"heard.{layer.layer_idx}.{x}"] for x in ("key", "value"))
        scores = query @ keys.transpose(2, 3) * options["scaling"]
        return (scores.softmax(-1) @ values).transpose(1, 2), None


def features_of(path: str, extractor: Any) -> Tensor:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    if not 0 < len(samples) <= extractor.chunk_length * rate:
        raise ValueError(f"{path} is empty, or longer than {extractor.chunk_length} seconds")
    mono = soxr.resample(samples.mean(1), rate, extractor.sampling_rate)
    found = extractor(mono, sampling_rate=extractor.sampling_rate, return_tensors="pt")
    return torch.as_tensor(found.input_features)


def main() -> None:
    parser = decoders.make_parser(__doc__, "openai/whisper-tiny")
    decoders.add_replay_options(parser)
    parser.add_argument("audio", help="a WAV file, or another that libsndfile reads")
    parser.add_argument("--language", default="en", help="default en")
    arguments = parser.parse_args()
    processor = transformers.WhisperProcessor.from_pretrained(arguments.model)
    features = features_of(arguments.audio, processor.feature_extractor)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(
        arguments.model, dtype=torch.float32
    )
    settings, ends = model.generation_config, decoders.end_tokens(model)
    task = (
        {"language": arguments.language, "task": "transcribe"} if settings.is_multilingual else {}
    )
    processor.tokenizer.set_prefix_tokens(**task, predict_timestamps=False)
    prompt = processor.tokenizer.prefix_tokens
    with decoders.folder_for(arguments) as folder:
        encoder, decoder = Path(folder, "encoder.gr"), Path(folder, "decoder.gr")
        decoders.record(Encoder(model, features), encoder, arguments)
        decoders.record(Decoder(model), decoder, arguments)
        with gpureplay.load(encoder, arguments.device) as network:
            heard = network.run({"features": np.asarray(features)})
        with gpureplay.load(decoder, arguments.device) as network:
            # Mapped ports keep their values, so these are copied once and not for each token.
            for name, values in heard.items():
                network.map(name)[...] = values
            banned = settings.suppress_tokens or [], settings.begin_suppress_tokens or []
            tokens = list(decoders.greedy(network, prompt, ends, *banned))
    decoders.show(processor.decode(tokens, skip_special_tokens=True).strip())
    if arguments.check:
        decoders.compare(tokens, model.generate(features, **task)[0].tolist(), ends)


if __name__ == "__main__":
    decoders.run(main)
