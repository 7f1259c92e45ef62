"""A corpus as an encoder sees it. It is derived on opening, so new papers and people need no training."""

from functools import cached_property
from typing import TYPE_CHECKING

import faiss
import numpy as np
from scipy import sparse

from ml.arrays import Floats, Ints, best
from ml.corpus import Corpus
from ml.models.encoder import WIDTH, Encoder
from ml.retrieval import History, Match

if TYPE_CHECKING:
    from ml.models.reader import Reader

TRAITS = 4
TOKEN_WIDTH = WIDTH + TRAITS
TOKEN_HALF_LIFE_YEARS = 6


def centred(readings: Floats, centre: Floats) -> Floats:
    """Within one field all readings look alike, until their common part is taken away."""
    return np.asarray((readings - centre) / (np.linalg.norm(readings - centre, axis=1, keepdims=True) + 1e-6))


class Space:
    def __init__(self, corpus: Corpus, encoder: Encoder, reader: "Reader | None", readings: Floats) -> None:
        """Without a reader, `readings` has no columns."""
        self.corpus, self._encoder, self._reader = corpus, encoder, reader
        self._centre = readings.mean(axis=0)
        self._readings = centred(readings, self._centre)
        self.vectors = encoder.encode(encoder.bags_of(corpus), self._readings)

    def enrich(self, match: Match) -> Match:
        words, pairs = match.words, match.pairs
        terms = np.concatenate([self.corpus.words.labels[words.columns], self.corpus.pairs.labels[pairs.columns]])
        bag = self._encoder.bags(1, np.zeros(len(terms), int), terms, np.concatenate([words.counts, pairs.counts]))
        channels, reading = {}, np.zeros((1, 0), np.float32)
        if self._reader:
            reading = centred(self._reader.read([match.task.wording]), self._centre)
            channels["meaning"] = self._readings @ reading[0]
        (vector,) = self._encoder.encode(bag, reading)
        return match.extended(channels | {"encoder": self.vectors @ vector}, vector)

    @cached_property
    def _index(self) -> "faiss.Index":
        index = faiss.IndexFlatIP(WIDTH)
        index.add(self.vectors)
        return index

    def nearest_teams(self, vector: Floats, history: History, count: int) -> Ints:
        visible = np.packbits(history.visible, bitorder="little")
        options = faiss.SearchParameters()
        selector = faiss.IDSelectorBitmap(len(visible), faiss.swig_ptr(visible))  # Named, or it would be freed.
        options.sel = selector
        _, (works,) = self._index.search(vector[None], count, params=options)
        return np.asarray(works[works >= 0])

    def nearest_experts(self, match: Match, count: int) -> Ints:
        """Roughly those whose tokens lie nearest to the task, without making every token."""
        authored, weights = self._authored, _weights(match.history)
        amounts = authored @ weights
        return best(authored @ (weights * match.channels["encoder"]) / (amounts + 0.1) ** 0.75, count)

    @cached_property
    def _authored(self) -> "sparse.csr_array[np.float32]":
        return self.corpus.members.columns.sign().T

    def tokens(self, experts: Ints, history: History) -> Floats:
        """Each expert's embedding: the direction of their visible works, and how many, recent and alike those are."""
        authored = self._authored[experts]
        authored.data = _weights(history)[authored.indices]
        sums, amounts = authored @ self.vectors, authored.sum(axis=1) + 1e-3
        lengths = np.linalg.norm(sums, axis=1) + 1e-6
        authored.data = authored.data**4
        traits = np.log(amounts), np.log(authored.sum(axis=1) + 0.01), np.log1p(authored.sign().sum(axis=1))
        return np.column_stack([sums / lengths[:, None], *traits, lengths / amounts]).astype(np.float32)


def _weights(history: History) -> Floats:
    return np.asarray(history.visible * np.exp2(-history.ages / TOKEN_HALF_LIFE_YEARS), np.float32)
