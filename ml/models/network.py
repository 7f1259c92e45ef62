"""A trained network, compiled to ONNX."""

from typing import Any

import onnxruntime
from numpy.typing import NDArray


class Network:
    def __init__(self, model: bytes) -> None:
        self.model = model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Requests run side by side, which uses cores better than splitting one.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))
