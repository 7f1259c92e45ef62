"""Explains a task as a mixture of its nearest works, by ridge regression on their words.

Nearness credits every work for the words that its whole neighbourhood shares. In a mixture the works divide that
credit, and each keeps what it alone adds.
"""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from convene.phrases.stopwords import KINDS_OF_WORK, STOP_WORDS
from ml.arrays import Floats, Ints, mapped
from ml.compiled import compiled
from ml.corpus import Corpus
from ml.lexicon import padded_norms, rarity_of
from ml.retrieval import Match
from ml.terms import Terms, terms_of

MIXED_WORKS = 200
RIDGE = 0.5
ITERATIONS = 6
RARITY_POWER = 0.3
"""Low, because the regression itself discounts common words."""


class Wordings(NamedTuple):
    """Each work's words, as the rows of a compressed matrix."""

    offsets: Ints
    words: Ints
    amounts: Floats
    worth: Floats
    """Of each word. Rhetoric has none: it tells who wrote a text, and not who suits it."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        table = corpus.words
        worth = rarity_of(table.frequencies, len(corpus)) ** RARITY_POWER
        worth[np.isin(table.labels, _rhetoric())] = 0
        rows = table.columns.tocsr()
        rows.data[:] = np.sqrt(rows.data) * worth[rows.indices]
        rows.eliminate_zeros()
        rows.data /= np.repeat(padded_norms(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
        return cls(rows.indptr, rows.indices, rows.data, worth)

    def mixture(self, match: Match, works: Ints) -> Floats:
        """The weight of each of these works, in units of the usual one's. Those that are not near have none."""
        nearest, task = match.nearest[:MIXED_WORKS], np.zeros(len(self.worth), np.float32)
        task[match.words.columns] = np.sqrt(match.words.counts) * self.worth[match.words.columns]
        found = _regression(self.offsets, self.words, self.amounts, nearest.astype(int), task)
        weights = np.zeros(len(self.offsets) - 1, np.float32)
        weights[nearest] = found / (np.sqrt(np.mean(found**2)) + 1e-9)
        return weights[works]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name, array in self._asdict().items():
            np.save(folder / name, array)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(mapped(folder / f"{name}.npy") for name in cls._fields))


def _rhetoric() -> Terms:
    """Such as "novel" and "propose"."""
    ((_, stop_words), _), ((_, kinds_of_work), _) = terms_of(STOP_WORDS), terms_of(KINDS_OF_WORK)
    return np.setdiff1d(stop_words, kinds_of_work)


@compiled
def _regression(offsets: Ints, words: Ints, amounts: Floats, works: Ints, text: Floats) -> Floats:
    """Solves (W Wᵀ + RIDGE) x = W text by conjugate gradients, where W has these works' rows. Overwrites `text`."""
    weights, residual = np.zeros(len(works), np.float32), _overlaps(offsets, words, amounts, works, text)
    direction, error = residual.copy(), (residual * residual).sum()
    for _ in range(ITERATIONS):
        text[:] = 0
        for place, work in enumerate(works):
            for cell in range(offsets[work], offsets[work + 1]):
                text[np.uint32(words[cell])] += direction[place] * amounts[cell]
        effect = _overlaps(offsets, words, amounts, works, text) + np.float32(RIDGE) * direction
        step = error / np.float32((direction * effect).sum() + 1e-20)
        weights += step * direction
        residual -= step * effect
        earlier, error = error, (residual * residual).sum()
        direction = residual + error / np.float32(earlier + 1e-20) * direction
    return weights


@compiled
def _overlaps(offsets: Ints, words: Ints, amounts: Floats, works: Ints, text: Floats) -> Floats:
    overlaps = np.empty(len(works), np.float32)
    for place, work in enumerate(works):
        total = np.float32(0)
        for cell in range(offsets[work], offsets[work + 1]):
            total += amounts[cell] * text[np.uint32(words[cell])]
        overlaps[place] = total
    return overlaps
