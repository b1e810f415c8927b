"""What a token costs at two positions, in one attention layer of SmolLM2-135M's shape."""
import os
import struct
from pathlib import Path

from harness import Bench, run, run_json, say

LAYER = """<ir_version: 10, opset_import: ["": 24]> layer (
    float[1, 9, 1, 64] q, float[1, 3, 1, 64] k, float[1, 3, 1, 64] v, int64[1] position,
    float[64, 64] w, float[1, 3, 512, 64] past_0, float[1, 3, 512, 64] past_1
) => (float[] y, float[] present_0, float[] present_1) <int64[1] one = {1}> {
    length = Add(position, one)
    present_0 = TensorScatter(past_0, k, position)
    present_1 = TensorScatter(past_1, v, position)
    attended = Attention(q, present_0, present_1, , , , length)
    y = MatMul(attended, w)
}"""
SAVE = "import onnx, sys; onnx.save(onnx.parser.parse_model(sys.argv[1]), 'layer.onnx')"
# A Mali writes a status into each job, which must be cleared before it runs again.
STATUS_BYTES = 16


def token_at(position: int) -> dict[str, int]:
    """The difference between two runs leaves `init` out."""
    Path("position.bin").write_bytes(struct.pack("<q", position))
    command = "grrun", "layer.gr", "--input-dir", ".", "--stats"
    once, twice = (run_json(*command, "--profile", f"--repeat={count}") for count in (1, 2))
    own = next(x["ns"] for x in once["layers"] if x["name"].startswith("Attention"))
    return {key: twice[key] - once[key] for key in ("model_ns", "moved_bytes", "jobs")} | {"ns": own}


def measure(bench: Bench) -> None:
    say("a token's attention")
    run(os.fsdecode(run(bench.source / "scripts/python").strip()), "-c", SAVE, LAYER)
    for name, rows in ("q", 9), ("k", 3), ("v", 3), ("w", 64):
        Path(f"{name}.bin").write_bytes(bytes(rows * 64 * 4))
    for gpu in "mali-g52", "mali-g610", "v3d-4.2", "v3d-7.1":
        run("grrec-onnx", "--gpu", gpu, "-o", "layer.gr", "layer.onnx")
        early, late = token_at(16), token_at(256)
        bench.at_most(f"attention at position 16 over 256, {gpu}", early["ns"] / late["ns"], 0.25)
        bench.note("  with the cache's update, and every job's start",
                   f"{early['model_ns'] / late['model_ns']:.2f}")
        bench.at_most("  bytes that the CPU moves for a token, ports aside", late["moved_bytes"],
                      STATUS_BYTES * late["jobs"])
