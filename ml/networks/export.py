"""Compiles a trained network to ONNX, so that serving needs no torch."""

import io
import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn

from ml.models.network import Network

Shapes = Mapping[str, Sequence[int | str]]
"""Of each input. An axis with a name may have any size."""


def exported(module: nn.Module, shapes: Shapes, dtype: torch.dtype = torch.float32) -> Network:
    axes = {
        name: {at: axis for at, axis in enumerate(shape) if isinstance(axis, str)} for name, shape in shapes.items()
    }
    sizes = [[3 if isinstance(axis, str) else axis for axis in shape] for shape in shapes.values()]
    inputs, model = tuple(torch.ones(size, dtype=dtype) for size in sizes), io.BytesIO()
    # Tracing takes a second where torch's newer exporter takes many. It warns of its age, and of every shape check.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(module.cpu().eval(), inputs, model, input_names=[*shapes], dynamic_axes=axes, dynamo=False)  # type: ignore[arg-type]
    return Network(model.getvalue())


def quantized(network: Network) -> Network:
    """With 8-bit weights."""
    model = onnx.load_from_string(network.model)
    logging.disable(logging.WARNING)  # It advises a pass that only static quantization needs.
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            # Reduced, because processors without VNNI would overflow on the full range.
            quantize_dynamic(model, path, ["MatMul"], per_channel=True, reduce_range=True)
            return Network(path.read_bytes())
    finally:
        logging.disable(logging.NOTSET)
