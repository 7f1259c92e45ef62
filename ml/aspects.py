"""Splits a task into the topics that it calls for, and measures who has worked on each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from math import log, sqrt

import numpy as np

from ml.arrays import Floats, Ints, best
from ml.corpus import Corpus
from ml.phrases import WORD, Phrase, content_of, distinct, is_plain, mentions, pairs_of, phrase_of, runs
from ml.postings import are_among, column_sums, holding_all, united
from ml.retrieval import LEAST_COSINE, Match, Retriever
from ml.strands import strands
from ml.terms import terms_of

BRIEF_WORDS = 60
MOST_FOUND = 5
MOST_FOUND_IN_BRIEF = 8
MOST_UNKNOWN = 3
ESTABLISHED = 3
"""Words that this many works use together are one topic."""
COMMONPLACE = 0.25
"""A topic that this share of a network's works mention tells nobody apart."""
RARE = 10
"""A phrase that only this many works use is not used in passing."""
STATED_WEIGHT = 2
MOST_STRANDS = 4
STRAND_WORKS = 15
STRAND_WEIGHT = 5
MENTION_WEIGHT = 0.5
"""What a work that only mentions a topic counts for, beside one that is about it."""
COVERED = 0.25
"""The depth from which a person is said to cover an aspect: one recent mention, or an older work about it."""
ORDERS = {"analyse", "analyze", "assess", "detect", "evaluate", "improve", "measure", "predict", "reduce"}
"""In "measure gender bias" the verb is no part of the topic, though in "measure theory" it is."""


@dataclass(frozen=True)
class Aspect:
    name: str
    is_meant: bool
    """Put there on purpose, as a stated skill or a topic of a brief text is, and not mentioned in passing."""
    works: Ints
    """Sorted."""
    weights: Floats
    """How much each of the works shows of the aspect."""
    importance: float

    def depth(self, corpus: Corpus, experts: Ints) -> Floats:
        """For each of these experts, from 0 for no work on it towards 1 for many."""
        return 1 - np.exp2(-column_sums(corpus.members, experts, self.works, self.weights))


def shares_of(aspects: Sequence[Aspect]) -> Floats:
    importance = np.array([aspect.importance for aspect in aspects], np.float32)
    return np.asarray(importance / (importance.sum() or 1))


def place_of(skill: str, aspects: Sequence[Aspect]) -> int:
    """Where a stated skill stands among a task's aspects."""
    return [phrase_of(aspect.name) for aspect in aspects].index(phrase_of(skill))


class Topics:
    """The network's expertise areas, as phrases to look for in a task."""

    def __init__(self, retriever: Retriever) -> None:
        self.corpus, self._lexicon, self._history = retriever.corpus, retriever.words, retriever.whole_history

    @cached_property
    def _areas(self) -> dict[Phrase, int]:
        commonest_last = np.argsort(self.corpus.skills.frequencies, kind="stable")
        return {phrase_of(self.corpus.skills.labels[area]): area for area in commonest_last.tolist()}

    @cached_property
    def _recency(self) -> Floats:
        return np.asarray(0.5 + 0.5 * np.exp2(-self._history.ages / 5))

    def aspects(self, match: Match) -> list[Aspect]:
        """The stated skills, then the topics of the text in its own words, then its strands if it has several."""
        stated, words = distinct(match.task.skills), WORD.findall(match.task.text)
        if is_brief := len(match.task.text.split(maxsplit=BRIEF_WORDS)) <= BRIEF_WORDS:
            names = [name for run in runs(words) for name in self._topics(run)]
        else:
            names = [*self._salient(words, match.nearest, match.shares, stated), *self._unknown(words)]
        found = [self._aspect(name, is_meant=is_brief) for name in distinct([*stated, *names])[len(stated) :]]
        telling = [aspect for aspect in found if len(aspect.works) <= max(COMMONPLACE * len(self.corpus), 50)]
        kept = {aspect.name for aspect in sorted(telling, key=lambda aspect: -aspect.importance)[:MOST_FOUND_IN_BRIEF]}
        return [
            *(self._aspect(name, is_meant=True, is_stated=True) for name in stated),
            *(aspect for aspect in found if aspect.name in kept),
            *(() if is_brief else self._strands(match.task.text)),
        ] or found

    def _strands(self, text: str) -> list[Aspect]:
        """The nearest works to a text on two fields may all be from one, so each part looks for its own."""
        parts, found = strands(text, self.corpus.words, len(self.corpus)), {}
        for part in parts if 1 < len(parts) <= MOST_STRANDS else ():
            (_, terms), _ = terms_of([part])
            nearness = self._lexicon.hits(terms).cosine
            works = best(nearness, STRAND_WORKS)
            works = np.sort(works[nearness[works] >= LEAST_COSINE]).astype(np.int32)
            weights = (nearness[works] / nearness[works].max(initial=0)) ** 2 * self._recency.take(works)
            if len(works) and (topics := self._salient(WORD.findall(part), works, weights / weights.sum(), ())):
                name = f"the part on {' and '.join(topics[:2])}"
                found[name] = Aspect(name, True, works, weights, STRAND_WEIGHT * self._rarity(works))
        return list(found.values()) if len(found) > 1 else []

    def _topics(self, run: list[str]) -> Iterator[str]:
        """Neighbouring words that the network has never seen are taken for one topic."""
        if len(run) > 2 and run[0].lower() in ORDERS and phrase_of(" ".join(run[:2])) not in self._areas:
            run = run[1:]
        for is_known, pieces in groupby(self._pieces(run), lambda piece: len(self._uses(piece)[0]) > 0):
            topics = [piece for piece in pieces if not is_plain(piece)]
            yield from topics if is_known or not topics else [" ".join(topics)]

    def _pieces(self, run: list[str]) -> list[str]:
        """Cuts a run of words at its weakest joints, until each piece is a phrase of the network or one word."""
        name = " ".join(run)
        if len(run) == 1 or phrase_of(name) in self._areas or len(self._phrase_uses(name)[0]) >= ESTABLISHED:
            return [name]
        cut = 1 + int(np.argmin([self._cohesion(*pair) for pair in pairwise(run)]))
        return self._pieces(run[:cut]) + self._pieces(run[cut:])

    def _cohesion(self, first: str, second: str) -> float:
        alone = len(self._uses(first)[0]) * len(self._uses(second)[0])
        return float(len(self._phrase_uses(f"{first} {second}")[0]) / np.sqrt(alone + 1))

    def _salient(self, words: list[str], nearest: Ints, shares: Floats, stated: Sequence[str]) -> list[str]:
        """Prefers areas that the text repeats, that are specific, and that the nearest works are about."""
        found = list(mentions(words, self._areas))
        counts, names = Counter(phrase for phrase, _ in found), dict(reversed(found))
        phrases, skills = list(counts), self.corpus.skills
        areas, order = np.array([self._areas[phrase] for phrase in phrases], int), nearest.argsort()
        works = skills.frequencies[areas]
        support = column_sums(skills, areas, nearest[order].astype(np.int32), shares[order])
        specific = np.log(1 + len(self.corpus) / works) * works / (works + 2)
        weight = np.sqrt([count * len(phrase) for phrase, count in counts.items()])
        taken, chosen = [set(phrase) for phrase in map(phrase_of, stated) if phrase], list[str]()
        for place in np.argsort(-weight * specific * (0.1 + np.sqrt(support)), kind="stable").tolist():
            terms = set(phrases[place])
            if not any(terms <= other or other <= terms for other in taken):
                taken.append(terms)
                chosen.append(names[phrases[place]])
            if len(chosen) == MOST_FOUND:
                break
        return chosen

    def _unknown(self, words: list[str]) -> list[str]:
        """What a long text repeats and no work mentions. A word with a capital may be a name that it coins."""
        counts = Counter(filter(str.islower, words))
        repeated = [word for word, count in counts.items() if count > 1 and word.isalpha() and content_of(word)]
        repeated.sort(key=counts.__getitem__, reverse=True)
        columns = self.corpus.words.find(np.array([content_of(word)[0] for word in repeated], np.uint64))
        unknown = (repeated[place] for place in np.flatnonzero(columns < 0))
        return [word for word in unknown if not is_plain(word)][:MOST_UNKNOWN]

    def _phrase_uses(self, name: str) -> tuple[Ints, Floats]:
        return holding_all(self.corpus.pairs, pairs_of(name))

    def _uses(self, name: str) -> tuple[Ints, Floats]:
        """The works that have the phrase or, without any, all of its words, and how often."""
        works, counts = self._phrase_uses(name)
        return (works, counts) if len(works) else holding_all(self.corpus.words, np.array(phrase_of(name), np.uint64))

    def _aspect(self, name: str, is_meant: bool, is_stated: bool = False) -> Aspect:
        (works, counts), phrase = self._uses(name), phrase_of(name)
        rarity, is_rare = self._rarity(works), len(phrase) > 1 and len(works) <= RARE
        weights = np.where((counts > 1) | is_rare, np.float32(1), np.float32(MENTION_WEIGHT))
        if len(phrase) > 1:
            # A work that dwells on each word, if never side by side, is as good as a mention.
            scattered, _ = holding_all(self.corpus.words, np.array(phrase, np.uint64), least=3)
            works, weights = united(works, weights, scattered, MENTION_WEIGHT)
        if (area := self._areas.get(phrase)) is not None:
            weights[are_among(works, self.corpus.skills.in_column(area))] = 1
        # A word that works only use in passing, such as "helps", is no speciality however rare it is.
        topicality = 1 if " " in name else sqrt((np.count_nonzero(weights == 1) + 1) / (len(works) + 2))
        importance = rarity * (STATED_WEIGHT if is_stated else topicality)
        return Aspect(name, is_meant, works, weights * self._recency.take(works), importance)

    def _rarity(self, works: Ints) -> float:
        return log(2 + len(self.corpus) / (len(works) + 5))
