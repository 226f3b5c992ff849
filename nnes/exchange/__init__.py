"""One expert as a file: YAML and ONNX."""
