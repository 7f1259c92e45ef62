"""Finds the past works nearest to a task, and lets them vote for their members."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from convene.ties import UNDATED_AGE_YEARS
from ml.arrays import Floats, Ints, Mask, best
from ml.corpus import UNDATED, Corpus
from ml.generator import Proposal, Task, Wishes
from ml.lexicon import Hits, Lexicon
from ml.terms import terms_of

NEAREST_WORKS = 300
LEAST_COSINE = 0.07
LIST_SEPARATOR = re.compile(r"[.,;\n]| and ")
VOTE_SHARPNESS = 2.0
VOTE_DECAY_A_YEAR = 0.1


@dataclass(frozen=True)
class History:
    """The works that may be seen. Training hides a request's own paper, or all from its year on."""

    corpus: Corpus
    visible: Mask

    @cached_property
    def ages(self) -> Floats:
        years = self.corpus.years
        ages = np.where(years > 0, (years * self.visible).max(initial=0) - years, 0)
        return np.where(years == UNDATED, UNDATED_AGE_YEARS, ages).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Match:
    """How near each work is to one task."""

    task: Task
    history: History
    words: Hits
    pairs: Hits
    channels: dict[str, Floats]
    """One score a work for each way of comparing, in that way's own units."""
    vector: Floats | None = None
    """The task as the trained encoder reads it."""

    @cached_property
    def is_found(self) -> bool:
        """False where the works share only stray words with the task: no phrase, no listed term, not half of it."""
        known = len(self.words.columns)
        if known <= self.words.unknown / 2 or self.channels["words"].max() < LEAST_COSINE:
            return False
        if len(self.pairs.columns) or 2 * self.words.presence.sum(axis=1).max() > known + self.words.unknown:
            return True
        (items, terms), _ = terms_of(LIST_SEPARATOR.split(self.task.wording))
        return bool((self.history.corpus.words.find(terms[np.bincount(items)[items] == 1]) >= 0).any())

    @cached_property
    def scaled(self) -> dict[str, Floats]:
        return {name: _scale(scores * self.history.visible) for name, scores in self.channels.items()}

    @cached_property
    def relevance(self) -> Floats:
        """About 1 for the tenth nearest work, and 0 or less past the NEAREST_WORKS."""
        return np.asarray(sum(self.scaled.values()) / len(self.scaled))

    @cached_property
    def nearest(self) -> Ints:
        return best((self.relevance - self.relevance.min()) * self.history.visible, NEAREST_WORKS)

    @cached_property
    def shares(self) -> Floats:
        """The vote of each of the nearest works. They sum to 1."""
        ages = self.history.ages[self.nearest]
        weights = np.exp(VOTE_SHARPNESS * self.relevance[self.nearest] - VOTE_DECAY_A_YEAR * ages)
        return np.asarray(weights / weights.sum())

    @cached_property
    def usual_size(self) -> float:
        """How many people such a task has taken."""
        return float(self.shares @ self.history.corpus.team_sizes[self.nearest].clip(max=12))

    def extended(self, channels: dict[str, Floats], vector: Floats) -> "Match":
        return replace(self, channels=self.channels | channels, vector=vector)


def _scale(scores: Floats) -> Floats:
    depth = min(NEAREST_WORKS, max(len(scores) // 4, 12))
    top = np.pad(-np.sort(-np.partition(scores, max(len(scores) - depth, 0))[-depth:]), (0, depth))
    floor = top[depth - 1]
    return np.asarray((scores - floor) / max(top[9] - floor, (top[0] - floor) / 5, 1e-9), np.float32)


class Retriever:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.words, self.pairs = Lexicon(corpus.words), Lexicon(corpus.pairs)
        self.whole_history = History(corpus, np.ones(len(corpus), bool))

    def match(self, task: Task, history: History | None = None) -> Match:
        (_, word_terms), (_, pair_terms) = terms_of([task.wording])
        history = history or self.whole_history
        words, pairs = self.words.hits(word_terms, history.visible), self.pairs.hits(pair_terms, history.visible)
        channels = {
            "bm25": self.words.bm25(words),
            "words": self.words.cosine(words),
            "pairs": self.pairs.cosine(pairs),
        }
        return Match(task, history, words, pairs, channels)

    def propose(self, match: Match, wishes: Wishes) -> Proposal:
        return Proposal(self.corpus.members.totals(match.nearest, match.shares), sources=match.nearest[:5])
