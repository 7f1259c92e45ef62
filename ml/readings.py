"""The sentence model's vector for each work. They are slow to make, so they outlive indexes and models."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ml.arrays import Floats, Ints, places
from ml.corpus import Corpus
from ml.terms import Terms


class Readings(NamedTuple):
    keys: Terms = np.zeros(0, np.uint64)
    """Sorted, and as in Corpus.keys."""
    vectors: Floats = np.zeros((0, 0), np.float16)

    def missing(self, corpus: Corpus) -> Ints:
        return np.flatnonzero(places(self.keys, corpus.keys) < 0)

    def plus(self, keys: Terms, vectors: Floats, corpus: Corpus) -> "Readings":
        """Also drops the works that `corpus` no longer holds."""
        keys = np.concatenate([self.keys, keys])
        vectors = np.concatenate([self.vectors.reshape(-1, vectors.shape[1]), vectors], dtype=np.float16)
        _, kept, _ = np.intersect1d(keys, corpus.keys, return_indices=True)
        return Readings(keys[kept], vectors[kept])

    def of(self, corpus: Corpus) -> Floats:
        """In the corpus's order. None may be missing."""
        return self.vectors[places(self.keys, corpus.keys)].astype(np.float32)

    def save(self, folder: Path) -> None:
        np.savez(folder / "readings", keys=self.keys, vectors=self.vectors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**np.load(folder / "readings.npz"))
