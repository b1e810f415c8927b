"""Each recipe takes its entry in the catalogue, and returns an ONNX model."""
