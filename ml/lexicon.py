"""Scores works against a text by the terms that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ml.arrays import Floats, Ints
from ml.table import Table
from ml.terms import Terms

BM25_SATURATION, BM25_LENGTH_WEIGHT = 1.5, 0.75


@dataclass(frozen=True)
class Hits:
    """The known terms of one text, and where they occur."""

    columns: Ints
    counts: Floats
    rarity: Floats
    unknown: int
    occurrences: "sparse.csc_array[np.float32]"
    """Works by terms."""

    @cached_property
    def presence(self) -> "sparse.csc_array[np.float32]":
        return with_values(self.occurrences, np.ones_like(self.occurrences.data))


class Lexicon:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.rarity = self._rarity(table.frequencies)

    def _rarity(self, frequencies: Ints) -> Floats:
        return np.log((self.table.columns.shape[0] + 1) / (frequencies + 0.5)).astype(np.float32)

    @cached_property
    def lengths(self) -> Floats:
        return np.asarray(self.table.columns.sum(axis=1))

    @cached_property
    def _bm25_damping(self) -> Floats:
        relative = self.lengths / max(float(self.lengths.sum()) / max(len(self.lengths), 1), 1)
        return BM25_SATURATION * (1 - BM25_LENGTH_WEIGHT + BM25_LENGTH_WEIGHT * relative)

    @cached_property
    def _norms(self) -> Floats:
        """Padded, or a bare title would outrank a whole abstract on the strength of one word."""
        squares = self.table.columns @ self.rarity**2
        return np.sqrt(squares + 0.2 * squares.sum() / max(len(squares), 1) + 1e-9, dtype=np.float32)

    def hits(self, terms: Terms) -> Hits:
        terms, counts = np.unique(terms, return_counts=True)
        columns = self.table.find(terms)
        known = columns[columns >= 0]
        counts = counts[columns >= 0].astype(np.float32)
        return Hits(known, counts, self.rarity[known], len(terms) - len(known), self.table.columns[:, known])

    def bm25(self, hits: Hits) -> Floats:
        found = hits.occurrences
        saturated = found.data / (found.data + self._bm25_damping[found.indices])
        return with_values(found, saturated) @ (hits.rarity * hits.counts)

    def cosine(self, hits: Hits) -> Floats:
        """Of TF-IDF vectors with square-rooted counts. Unknown terms count against a match."""
        weights = hits.rarity * np.sqrt(hits.counts)
        norm = np.sqrt(weights @ weights + hits.unknown * self._rarity(np.ones(1, int))[0] ** 2) + 1e-9
        found = hits.occurrences
        return with_values(found, np.sqrt(found.data)) @ (weights * hits.rarity / norm) / self._norms


def with_values(matrix: "sparse.csc_array[np.float32]", values: Floats) -> "sparse.csc_array[np.float32]":
    return sparse.csc_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)
