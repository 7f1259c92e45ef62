"""Scores for a few of very many things, so that no request has to pass over all experts."""

from typing import NamedTuple

import numpy as np

from ml.arrays import Floats, Ints, best, places, spans
from ml.table import Table


class Votes(NamedTuple):
    keys: Ints
    """Sorted."""
    amounts: Floats

    @staticmethod
    def summed(keys: Ints, amounts: Floats) -> "Votes":
        distinct, numbers = np.unique(keys, return_inverse=True)
        return Votes(distinct, np.bincount(numbers, amounts, len(distinct)).astype(np.float32))

    @staticmethod
    def cast(table: Table, works: Ints, weights: Floats) -> "Votes":
        """Each work gives its weight to every label that it holds."""
        cells, owners = spans(table.rows.indptr, works)
        return Votes.summed(table.rows.indices[cells], weights[owners])

    @staticmethod
    def blend(*parts: tuple[float, "Votes"]) -> "Votes":
        keys = np.concatenate([votes.keys for _, votes in parts])
        return Votes.summed(keys, np.concatenate([weight * votes.amounts for weight, votes in parts]))

    def at(self, keys: Ints) -> Floats:
        return np.append(self.amounts, np.float32(0))[places(self.keys, keys)]

    def best(self, count: int) -> Ints:
        return self.keys[best(self.amounts, count)]
