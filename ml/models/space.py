"""A corpus as an encoder sees it. It is derived, so new papers and people need no training."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ml.arrays import Floats, Ints
from ml.careers import Careers
from ml.corpus import Corpus
from ml.models.encoder import WIDTH, Encoder, unit
from ml.models.mixture import Wordings
from ml.models.reader import Reader
from ml.models.vectors import Vectors
from ml.retrieval import History, Match

TRAITS = 4
TOKEN_WIDTH = WIDTH + TRAITS
TOKEN_HALF_LIFE_YEARS = 6
ENCODED_AT_ONCE = 50_000


class Meanings(NamedTuple):
    """The sentence model's view. Within one field all readings look alike, until their common part is taken away."""

    reader: Reader
    centre: Floats
    vectors: Vectors

    @staticmethod
    def of(reader: Reader, readings: Floats) -> "Meanings":
        centre = readings.mean(axis=0)
        return Meanings(reader, centre, Vectors.of(unit(readings - centre)))


@dataclass(frozen=True)
class Space:
    encoder: Encoder
    vectors: Vectors
    meanings: Meanings | None
    wordings: Wordings

    @classmethod
    def of(cls, corpus: Corpus, encoder: Encoder, meanings: Meanings | None) -> Self:
        bags, vectors = encoder.bags(corpus), np.empty((len(corpus), WIDTH), np.float32)
        for works in np.split(np.arange(len(corpus)), range(ENCODED_AT_ONCE, len(corpus), ENCODED_AT_ONCE)):
            vectors[works] = encoder.encode(bags[works], readings_of(meanings, works))
        return cls(encoder, Vectors.of(vectors), meanings, Wordings.of(corpus))

    def enrich(self, match: Match) -> Match:
        corpus, words, pairs = match.history.corpus, match.words, match.pairs
        terms = np.concatenate([corpus.words.labels[words.columns], corpus.pairs.labels[pairs.columns]])
        bag = self.encoder.bag(terms, np.concatenate([words.counts, pairs.counts]))
        channels, reading = {}, np.zeros((1, 0), np.float32)
        if self.meanings:
            reading = unit(self.meanings.reader.read(match.task.wording)[None] - self.meanings.centre)
            channels["meaning"] = self.meanings.vectors.channel(reading[0], match.history)
        (vector,) = self.encoder.encode(bag, reading)
        return match.extended(channels | {"encoder": self.vectors.channel(vector, match.history)}, vector)

    def tokens(self, experts: Ints, history: History) -> Floats:
        """Each expert's embedding: the direction of their visible works, and how many, recent and alike those are."""
        careers = Careers(history, experts)
        weights = np.exp2(-careers.ages / TOKEN_HALF_LIFE_YEARS)
        sums, amounts = self.vectors.sums(careers, weights), careers.total(weights) + 1e-3
        lengths = np.linalg.norm(sums, axis=1) + 1e-6
        traits = np.log(amounts), careers.log_total(weights**4), np.log1p(careers.counts), lengths / amounts
        return np.column_stack([sums / lengths[:, None], *traits])

    def save(self, folder: Path) -> None:
        self.vectors.save(folder / "encoded")
        self.wordings.save(folder / "wordings")
        if self.meanings:
            np.save(folder / "centre", self.meanings.centre)
            self.meanings.vectors.save(folder / "read")

    @classmethod
    def load(cls, folder: Path, encoder: Encoder, reader: Reader | None) -> Self:
        meanings = Meanings(reader, np.load(folder / "centre.npy"), Vectors.load(folder / "read")) if reader else None
        return cls(encoder, Vectors.load(folder / "encoded"), meanings, Wordings.load(folder / "wordings"))


def readings_of(meanings: Meanings | None, works: Ints) -> Floats:
    """Without a sentence model, they have no columns."""
    return meanings.vectors[works] if meanings else np.zeros((len(works), 0), np.float32)
