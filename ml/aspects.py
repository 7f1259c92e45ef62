"""Splits a task into the topics that it calls for, and measures who has worked on each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ml.arrays import Floats, Ints
from ml.corpus import Corpus
from ml.retrieval import Match
from ml.table import Table
from ml.terms import BREAK, SKIP, Terms, term_of, terms_of, tokens

MOST_FOUND = 5
LONGEST_PHRASE = 5
MENTION_WEIGHT = 0.5
"""What a work that only mentions a topic counts for, beside one that is about it."""
COVERED = 0.25
"""The depth from which a person is said to cover an aspect: one recent mention, or an older work about it."""

Phrase = tuple[int, ...]


@dataclass(frozen=True)
class Aspect:
    name: str
    is_stated: bool
    works: Ints
    weights: Floats
    """How much each of the works shows of the aspect."""

    def depth(self, corpus: Corpus) -> Floats:
        """For each expert, from 0 for no work on it towards 1 for many."""
        return 1 - np.exp2(-corpus.members.totals(self.works, self.weights))


class Topics:
    """The network's expertise areas, as phrases to look for in a task."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def _areas(self) -> dict[Phrase, int]:
        commonest_last = np.argsort(self.corpus.skills.frequencies, kind="stable")
        return {_phrase(self.corpus.skills.labels[area]): area for area in commonest_last.tolist()}

    def aspects(self, match: Match) -> list[Aspect]:
        stated = {_phrase(skill): skill for skill in match.task.skills}
        found = self._found(match, set(stated))
        return [self._aspect(name, match, is_stated=True) for name in stated.values()] + [
            self._aspect(name, match, is_stated=False) for name in found
        ]

    def _found(self, match: Match, taken: set[Phrase]) -> list[str]:
        """Prefers areas that the text repeats, that are specific, and that the nearest works are about."""
        skills = self.corpus.skills
        support = skills.totals(match.nearest, match.shares)

        def salience(phrase: Phrase) -> float:
            area = self._areas[phrase]
            works = skills.frequencies[area]
            specific = np.log(1 + len(self.corpus) / works) * works / (works + 2)
            return float(np.sqrt(mentions[phrase] * len(phrase)) * specific * (0.1 + np.sqrt(support[area])))

        mentions = Counter(self._mentions(match.task.text))
        names = []
        for phrase in sorted(mentions, key=salience, reverse=True):
            if not any(set(phrase) <= set(other) or set(other) <= set(phrase) for other in taken):
                taken.add(phrase)
                names.append(skills.labels[self._areas[phrase]])
        return names[:MOST_FOUND]

    def _mentions(self, text: str) -> Iterator[Phrase]:
        terms = tuple(term for term in map(term_of, tokens(text)) if term != SKIP)
        for start in range(len(terms)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(terms)) + 1):
                if terms[start:end] in self._areas:
                    yield terms[start:end]

    def _aspect(self, name: str, match: Match, is_stated: bool) -> Aspect:
        (_, words), (_, pairs) = terms_of([name])
        works = _holding_all(self.corpus.pairs, pairs)
        if not len(works):
            works = _holding_all(self.corpus.words, words)
        weights = np.full(len(works), MENTION_WEIGHT)
        if (area := self._areas.get(_phrase(name))) is not None:
            weights[np.isin(works, self.corpus.skills.in_column(area))] = 1
        recency = 0.5 + 0.5 * np.exp2(-match.history.ages[works] / 5)
        return Aspect(name, is_stated, works, weights * recency * match.history.visible[works])


def _phrase(text: str) -> Phrase:
    return tuple(term for term in map(term_of, tokens(text)) if term not in (BREAK, SKIP))


def _holding_all(table: Table, terms: Terms) -> Ints:
    columns = table.find(terms)
    if not len(columns) or (columns < 0).any():
        return np.zeros(0, int)
    return reduce(lambda some, more: np.intersect1d(some, more, assume_unique=True), map(table.in_column, columns))
