"""Scores works against a text by the terms that they share."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from convene.cores import CORES
from ml.arrays import Floats, Ints, Mask
from ml.compiled import compiled
from ml.postings import seek
from ml.table import Table
from ml.terms import Terms

BM25_SATURATION, BM25_LENGTH_WEIGHT = 1.5, 0.75
CELLS_WORTH_A_THREAD = 750_000
TILE = 16_384
"""So many works are scored by every term before the next are, which keeps their sums in the cache."""


class Hits(NamedTuple):
    """The known terms of one text, and how well each work matches them."""

    columns: Ints
    counts: Floats
    frequencies: Floats
    """How many works hold each."""
    rarity: Floats
    unknown: int
    bm25: Floats
    cosine: Floats
    """Of TF-IDF vectors with square-rooted counts. Unknown terms count against a match."""


class Lexicon:
    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def _damping(self) -> Floats:
        lengths = self.table.columns @ np.ones(len(self.table.labels), np.float32)
        relative = lengths / max(float(lengths.sum()) / max(len(lengths), 1), 1)
        return np.asarray(BM25_SATURATION * (1 - BM25_LENGTH_WEIGHT + BM25_LENGTH_WEIGHT * relative), np.float32)

    @cached_property
    def _norms(self) -> Floats:
        return padded_norms(self.table.columns @ rarity_of(self.table.frequencies, self.table.columns.shape[0]) ** 2)

    def hits(self, terms: Terms, visible: Mask | None = None) -> Hits:
        """A term that only hidden works hold is unknown, as it would be without them."""
        matrix, works = self.table.columns, len(self._norms)
        terms, repeats = np.unique(terms, return_counts=True)
        columns = self.table.find(terms)
        repeats, columns = repeats[columns >= 0], columns[columns >= 0]
        if visible is None:
            frequencies: Ints = self.table.frequencies[columns]
        else:
            frequencies, works = _visible_counts(matrix.indptr, matrix.indices, columns, visible), int(visible.sum())
        seen = frequencies > 0
        counts, columns, frequencies = repeats[seen].astype(np.float32), columns[seen], frequencies[seen]
        rarity, unknown = rarity_of(frequencies, works), len(terms) - len(columns)
        weights = rarity * np.sqrt(counts)
        weights /= np.sqrt(weights @ weights + unknown * rarity_of(np.ones(1, int), len(self._norms))[0] ** 2) + 1e-9
        scores = self._scores(columns, np.stack([rarity * counts, rarity * weights]))
        if visible is not None:
            scores *= visible
        return Hits(columns, counts, frequencies.astype(np.float32), rarity, unknown, *scores)

    def _scores(self, columns: Ints, weights: Floats) -> Floats:
        """BM25 and the cosine, from each one's weights. Where that takes long, threads share the works."""
        matrix, works = self.table.columns, len(self._norms)
        scores = np.empty((2, works), np.float32)
        postings = matrix.indptr, matrix.indices, matrix.data
        score = partial(_score_range, *postings, columns, weights, self._damping, self._norms, scores)
        threads = min(int(self.table.frequencies[columns].sum()) // CELLS_WORTH_A_THREAD, CORES)
        if threads < 2:
            score(0, works)
        else:
            bounds = [works * number // threads for number in range(threads + 1)]
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(score, bounds, bounds[1:]))
        return scores


def rarity_of(frequencies: Ints, works: int) -> Floats:
    return np.log((works + 1) / (frequencies + 0.5)).astype(np.float32)


def padded_norms(squares: Floats) -> Floats:
    """From each work's sum of squares. Unpadded, a bare title would outrank an abstract on the strength of one word."""
    return np.asarray(np.sqrt(squares + 0.2 * squares.sum() / max(len(squares), 1) + 1e-9), np.float32)


@compiled
def _visible_counts(offsets: Ints, works: Ints, columns: Ints, visible: Mask) -> Ints:
    counts = np.zeros(len(columns), np.int32)
    for term, column in enumerate(columns):
        count = 0
        for work in works[offsets[column] : offsets[column + 1]]:
            count += visible[np.uint32(work)]
        counts[term] = count
    return counts


@compiled
def _score_range(
    offsets: Ints,
    works: Ints,
    counts: Floats,
    columns: Ints,
    weights: Floats,
    damping: Floats,
    norms: Floats,
    scores: Floats,
    first: int,
    last: int,
) -> None:
    bm25, cosine, cells = scores[0], scores[1], np.empty(len(columns), np.int64)
    for term, column in enumerate(columns):
        cells[term] = seek(works, offsets[column], offsets[column + 1], first)
    for start in range(first, last, TILE):
        end = min(start + TILE, last)
        bm25[start:end], cosine[start:end] = 0, 0
        for term, column in enumerate(columns):
            stop = seek(works, cells[term], offsets[column + 1], end)
            bm25_weight, cosine_weight = weights[0, term], weights[1, term]
            # Unsigned indices spare a check for negative ones.
            for cell in range(np.uint64(cells[term]), np.uint64(stop)):
                work, count = np.uint32(works[cell]), counts[cell]
                bm25[work] += bm25_weight * count / (count + damping[work])
                cosine[work] += cosine_weight * np.sqrt(count)
            cells[term] = stop
        for each in range(np.uint64(start), np.uint64(end)):
            cosine[each] /= norms[each]
