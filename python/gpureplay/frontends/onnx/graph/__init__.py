"""From an ONNX graph to a flat list of steps on tensors of known shapes."""
