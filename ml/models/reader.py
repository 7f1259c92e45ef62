"""A pretrained sentence model, used as published. It knows that two wordings mean the same."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from convene.cores import CORES
from ml.arrays import Floats
from ml.models.network import Network

SENTENCE_MODEL = "Xenova/all-MiniLM-L6-v2"
"""The ONNX edition of sentence-transformers/all-MiniLM-L6-v2, whose 8-bit weights read faster."""
TOKENS = 160


class Reader:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        self._network = Network(model.read_bytes(), is_large=True)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(TOKENS)
        self._tokenizer.no_padding()

    def read(self, text: str) -> Floats:
        """A unit vector."""
        ids = np.array([self._tokenizer.encode(text).ids])
        (states,) = self._network(ids, np.ones_like(ids), np.zeros_like(ids))
        reading = states[0].mean(axis=0)
        return np.asarray(reading / np.linalg.norm(reading))

    def read_all(self, texts: Sequence[str]) -> Floats:
        with ThreadPoolExecutor(CORES) as threads:
            return np.array(list(threads.map(self.read, texts)))

    def save(self, folder: Path) -> None:
        (folder / "reader.onnx").write_bytes(self._network.model)
        self._tokenizer.save(str(folder / "reader.json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder / "reader.onnx", folder / "reader.json")
