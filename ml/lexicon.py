"""Scores works against a text by the terms that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ml.arrays import Floats, Ints, Mask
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
        return _with_values(self.occurrences, np.ones_like(self.occurrences.data))


class Lexicon:
    def __init__(self, table: Table) -> None:
        self.table = table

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
        squares = self.table.columns @ _rarity(self.table.frequencies, len(self.lengths)) ** 2
        return np.asarray(np.sqrt(squares + 0.2 * squares.sum() / max(len(squares), 1) + 1e-9), np.float32)

    def hits(self, terms: Terms, visible: Mask) -> Hits:
        """A term that only hidden works hold is unknown, as it would be without them."""
        terms, repeats = np.unique(terms, return_counts=True)
        columns = self.table.find(terms)
        counts, columns = repeats[columns >= 0].astype(np.float32), columns[columns >= 0]
        found = self.table.columns[:, columns]
        if not visible.all():
            found.data *= visible[found.indices]
            found.eliminate_zeros()
            is_seen = np.diff(found.indptr) > 0
            counts, columns, found = counts[is_seen], columns[is_seen], found[:, is_seen]
        rarity = _rarity(np.diff(found.indptr), int(visible.sum()))
        return Hits(columns, counts, rarity, len(terms) - len(columns), found)

    def bm25(self, hits: Hits) -> Floats:
        found = hits.occurrences
        saturated = found.data / (found.data + self._bm25_damping[found.indices])
        return np.asarray(_with_values(found, saturated) @ (hits.rarity * hits.counts))

    def cosine(self, hits: Hits) -> Floats:
        """Of TF-IDF vectors with square-rooted counts. Unknown terms count against a match."""
        weights = hits.rarity * np.sqrt(hits.counts)
        norm = np.sqrt(weights @ weights + hits.unknown * _rarity(np.ones(1, int), len(self.lengths))[0] ** 2) + 1e-9
        found = hits.occurrences
        return np.asarray(_with_values(found, np.sqrt(found.data)) @ (weights * hits.rarity / norm) / self._norms)


def _rarity(frequencies: Ints, works: int) -> Floats:
    return np.log((works + 1) / (frequencies + 0.5)).astype(np.float32)


def _with_values(matrix: "sparse.csc_array[np.float32]", values: Floats) -> "sparse.csc_array[np.float32]":
    return sparse.csc_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)
