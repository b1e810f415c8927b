"""Text and speech networks from transformers. The large ones are cut to their first layers."""

import torch
import transformers

from .exporting import export
from .hub import fetch

TOKENS = 16


def trained(kind, network, **changes):
    folder = fetch(network, "config.json", "model.safetensors")
    return kind.from_pretrained(folder, attn_implementation="eager", **changes).eval()


def tokens(*names):
    return {name: torch.ones(1, TOKENS, dtype=torch.int64) for name in names}


def hidden_state(module, *inputs):
    return module(*inputs).last_hidden_state


def bert_reranker(network):
    module = trained(transformers.BertForSequenceClassification, network)
    inputs = tokens("input_ids", "attention_mask", "token_type_ids")
    return export(module, inputs, call=lambda module, *inputs: module(*inputs).logits)


def gpt2_block(network):
    """It takes embeddings, since their table is five times the size of the block."""

    def call(module, embeddings):
        return module(inputs_embeds=embeddings).last_hidden_state

    module = trained(transformers.GPT2Model, network, n_layer=1, use_cache=False)
    return export(module, {"embeddings": torch.zeros(1, TOKENS, 768)}, call=call)


def t5_encoder(network):
    module = trained(transformers.T5EncoderModel, network, num_layers=2)
    return export(module, tokens("input_ids", "attention_mask"), call=hidden_state)


def llama(_):
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=512,
        hidden_size=128,
        intermediate_size=352,
        num_hidden_layers=2,
        num_attention_heads=8,
        num_key_value_heads=2,
        initializer_range=128**-0.5,
        use_cache=False,
    )
    module = transformers.LlamaForCausalLM(config)
    return export(module, tokens("input_ids"), call=lambda module, ids: module(ids).logits)


def whisper_tiny_encoder(network):
    """The encoder takes two frames for each position in its table, so the table is cut."""
    positions = 100
    encoder = trained(transformers.WhisperModel, network).encoder
    table = encoder.embed_positions.weight[:positions]
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(table.clone())
    encoder.config.max_source_positions = positions
    features = {"features": torch.zeros(1, 80, 2 * positions)}
    return export(encoder, features, opset=17, call=hidden_state)


def wav2vec2(network):
    module = trained(transformers.Wav2Vec2Model, network, num_hidden_layers=1)
    return export(module, {"samples": torch.zeros(1, 4000)}, call=hidden_state)
