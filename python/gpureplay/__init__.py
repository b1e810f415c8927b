"""GPUReplay records a neural network's GPU work, and replays it with no GPU stack."""
