"""Maps a text to a vector, such that the works of the same people lie close together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ml.arrays import Floats, Ints, places
from ml.compiled import compiled
from ml.corpus import Corpus
from ml.terms import Terms

WIDTH = 256


class Encoder(NamedTuple):
    """A weighted bag of terms, plus a pretrained sentence model's reading where there is one."""

    terms: Terms
    """Sorted."""
    rarity: Floats
    vectors: Floats
    projection: Floats

    def bag(self, terms: Terms, counts: Floats) -> "sparse.csr_array[np.float32]":
        """The weights of this encoder's terms in one text."""
        columns = places(self.terms, terms)
        counts, columns = counts[columns >= 0], columns[columns >= 0].astype(np.int32)
        offsets = np.array([0, len(columns)], np.int32)
        return sparse.csr_array((np.sqrt(counts) * self.rarity[columns], columns, offsets), (1, len(self.terms)))

    def bags(self, corpus: Corpus) -> "sparse.csr_array[np.float32]":
        """Works by terms."""
        parts = []
        for table in (corpus.words, corpus.pairs):
            columns = table.find(self.terms)
            known = np.flatnonzero(columns >= 0).astype(np.int32)
            found = table.columns[:, columns[known]].tocsr()
            found.data, terms = np.sqrt(found.data), known[found.indices]
            cells = found.data * self.rarity[terms], terms, found.indptr
            parts.append(sparse.csr_array(cells, (len(corpus), len(self.terms))))
        return (parts[0] + parts[1]).astype(np.float32, copy=False)

    def encode(self, bags: "sparse.csr_array[np.float32]", readings: Floats) -> Floats:
        return unit(unit(weighted_sums(bags, self.vectors)) + readings @ self.projection)


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def weighted_sums(weights: "sparse.csr_array[np.float32]", vectors: Floats) -> Floats:
    """`weights @ vectors`."""
    return _weighted_sums(weights.indptr, weights.indices, weights.data, vectors)


@compiled
def _weighted_sums(offsets: Ints, rows: Ints, weights: Floats, vectors: Floats) -> Floats:
    sums = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    for text, total in enumerate(sums):
        for cell in range(offsets[text], offsets[text + 1]):
            vector, weight = vectors[rows[cell]], weights[cell]
            for dimension in range(len(total)):
                total[dimension] += weight * vector[dimension]
    return sums
