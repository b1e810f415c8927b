"""What --bits costs a language model, on the CPU. Usage: perplexity.py MODEL TEXT-FILE

The matrices are rounded by grrec-onnx's own code. The first 8,192 tokens are scored, 512 at a time.
"""

import sys
from pathlib import Path

import torch
import transformers
from gpureplay.frontends.onnx.compiler.packing import rounded

name, path = sys.argv[1:]
tokens = transformers.AutoTokenizer.from_pretrained(name)(Path(path).read_text()).input_ids
parts = torch.tensor(tokens[:8192]).split(512)
torch.set_grad_enabled(False)
for bits in 32, 8, 4:
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    for layer in model.modules():
        if bits < 32 and isinstance(layer, torch.nn.Linear):
            layer.weight.copy_(torch.from_numpy(rounded(layer.weight.numpy().T, bits).values().T))
    losses = torch.stack([model(part[None], labels=part[None]).loss for part in parts])
    print(f"{bits} bits: perplexity {losses.mean().exp():.2f}", flush=True)
