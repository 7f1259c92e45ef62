"""Trained models at work, on arrays and ONNX Runtime. Nothing here imports torch."""
