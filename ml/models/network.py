"""A trained network, compiled to ONNX."""

from typing import Any

import onnxruntime
from numpy.typing import NDArray

from convene.cores import CORES

MOST_THREADS = 4


class Network:
    def __init__(self, model: bytes, is_large: bool = False) -> None:
        """A large one also uses other cores. Requests run side by side, so its threads sleep when they are idle."""
        self.model = model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(CORES, MOST_THREADS) if is_large else 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))
