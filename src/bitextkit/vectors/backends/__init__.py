"""What runs an encoder's layers: ONNX Runtime on the CPU, or torch on any device."""
