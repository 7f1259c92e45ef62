"""Finds the past works nearest to a task, and lets them vote for their members."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from convene.ties import UNDATED_AGE_YEARS
from ml.arrays import Floats, Ints, Mask, best, spans
from ml.corpus import UNDATED, Corpus
from ml.generator import Proposal, Task, Wishes
from ml.lexicon import Hits, Lexicon
from ml.terms import terms_of
from ml.votes import Votes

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
    def filter(self) -> Mask | None:
        """None where nothing is hidden, which is quicker to search."""
        return None if self.visible.all() else self.visible

    @cached_property
    def ages(self) -> Floats:
        years = self.corpus.years
        ages = np.where(years > 0, (years * self.visible).max(initial=0) - years, 0)
        return np.where(years == UNDATED, UNDATED_AGE_YEARS, ages).astype(np.float32)

    @cached_property
    def shares_by_age(self) -> Floats:
        counts = np.bincount(self.ages[self.visible].astype(int))
        return np.asarray(counts / counts.sum())

    def votes(self, works: Ints, nearness: Floats) -> Floats:
        """Nearer works count for more, and older ones for less."""
        return np.asarray(np.exp(VOTE_SHARPNESS * nearness - VOTE_DECAY_A_YEAR * self.ages[works]))


class Channel:
    """One way of comparing a task with works."""

    def __init__(self, scores: Callable[[Ints], Floats], leaders: Ints, works: int) -> None:
        self.scores = scores
        """Of any works, in the channel's own units."""
        self.leaders = leaders
        """Its NEAREST_WORKS, best first."""
        depth = min(NEAREST_WORKS, max(works // 4, 12))
        top = np.zeros(NEAREST_WORKS, np.float32)
        top[: len(leaders)] = np.sort(scores(leaders))[::-1]
        self.highest, self._floor = top[0], top[depth - 1]
        self._unit = max(top[9] - self._floor, (top[0] - self._floor) / 5, 1e-9)

    @staticmethod
    def of(scores: Floats) -> "Channel":
        return Channel(scores.take, best(scores, NEAREST_WORKS), len(scores))

    def scaled(self, works: Ints) -> Floats:
        """About 1 for the tenth nearest work, and 0 or less past the NEAREST_WORKS."""
        return np.asarray((self.scores(works) - self._floor) / self._unit, np.float32)


@dataclass(frozen=True, eq=False)
class Match:
    """How near each work is to one task."""

    task: Task
    history: History
    words: Hits
    pairs: Hits
    channels: dict[str, Channel]
    vector: Floats | None = None
    """The task as the trained encoder reads it."""

    @cached_property
    def is_found(self) -> bool:
        """False where the works share only stray words with the task: no phrase, no listed term, not half of it."""
        known, words = len(self.words.columns), self.history.corpus.words
        if known <= self.words.unknown / 2 or self.channels["words"].highest < LEAST_COSINE:
            return False
        if len(self.pairs.columns):
            return True
        holders = words.columns.indices[spans(words.columns.indptr, self.words.columns)[0]]
        if 2 * np.bincount(holders, self.history.visible[holders]).max() > known + self.words.unknown:
            return True
        (items, terms), _ = terms_of(LIST_SEPARATOR.split(self.task.wording))
        return bool((words.find(terms[np.bincount(items)[items] == 1]) >= 0).any())

    def relevance(self, works: Ints) -> Floats:
        """The mean of the scaled channels."""
        return np.asarray(sum(channel.scaled(works) for channel in self.channels.values()) / len(self.channels))

    @cached_property
    def nearest(self) -> Ints:
        leaders = np.sort(np.concatenate([channel.leaders for channel in self.channels.values()]))
        leaders = leaders[np.diff(leaders, prepend=-1) > 0]
        return leaders[np.argsort(-self.relevance(leaders), kind="stable")[:NEAREST_WORKS]]

    @cached_property
    def shares(self) -> Floats:
        """The vote of each of the nearest works. They sum to 1."""
        weights = self.history.votes(self.nearest, self.relevance(self.nearest))
        return np.asarray(weights / weights.sum())

    @cached_property
    def usual_size(self) -> float:
        """How many people such a task has taken."""
        return float(self.shares @ self.history.corpus.team_sizes[self.nearest].clip(max=12))

    def extended(self, channels: dict[str, Channel], vector: Floats) -> "Match":
        return replace(self, channels=self.channels | channels, vector=vector)


class Retriever:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.words, self.pairs = Lexicon(corpus.words), Lexicon(corpus.pairs)
        self.whole_history = History(corpus, np.ones(len(corpus), bool))

    def match(self, task: Task, history: History | None = None) -> Match:
        (_, word_terms), (_, pair_terms) = terms_of([task.wording])
        history = history or self.whole_history
        words, pairs = self.words.hits(word_terms, history.filter), self.pairs.hits(pair_terms, history.filter)
        channels = {
            "bm25": Channel.of(words.bm25),
            "words": Channel.of(words.cosine),
            "pairs": Channel.of(pairs.cosine),
        }
        return Match(task, history, words, pairs, channels)

    def propose(self, match: Match) -> Proposal:
        return Proposal(Votes.cast(self.corpus.members, match.nearest, match.shares), match.nearest[:5])

    def write(self, match: Match, wishes: Wishes) -> list[list[int]]:
        return []
