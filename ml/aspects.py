"""Splits a task into the topics that it calls for, and measures who has worked on each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from convene.phrases import phrase_key
from convene.phrases.stopwords import GENERIC, STOP_WORDS, VAGUE_PHRASES
from ml.arrays import Floats, Ints, best
from ml.corpus import Corpus
from ml.retrieval import LEAST_COSINE, Match, Retriever
from ml.strands import strands
from ml.table import Table
from ml.terms import BREAK, SKIP, Terms, term_of, terms_of, tokens

BRIEF_WORDS = 60
MOST_FOUND = 5
MOST_FOUND_IN_BRIEF = 8
MOST_UNKNOWN = 3
ESTABLISHED = 3
"""Words that this many works use together are one topic."""
COMMONPLACE = 0.25
"""A topic that this share of a network's works mention tells nobody apart."""
LONGEST_PHRASE = 5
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

Phrase = tuple[int, ...]
WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*[+#]*|[^\w\s]")
ASKING = {
    phrase_key(word)
    for word in """advisor assemble build candidate colleague collaborator committee experienced expert expertise feed
    fund grant hire ideally join lead member panel person plus referee reviewer scientist skill skilled specialist staff
    """.split()  # noqa: SIM905
}
"""How people ask for a team."""
ORDERS = {"analyse", "analyze", "assess", "detect", "evaluate", "improve", "measure", "predict", "reduce"}
"""In "measure gender bias" the verb is no part of the topic, though in "measure theory" it is."""


@dataclass(frozen=True)
class Aspect:
    name: str
    is_meant: bool
    """Put there on purpose, as a stated skill or a topic of a brief text is, and not mentioned in passing."""
    works: Ints
    weights: Floats
    """How much each of the works shows of the aspect."""
    importance: float

    def depth(self, corpus: Corpus) -> Floats:
        """For each expert, from 0 for no work on it towards 1 for many."""
        return 1 - np.exp2(-corpus.members.totals(self.works, self.weights))


def shares_of(aspects: Sequence[Aspect]) -> Floats:
    importance = np.array([aspect.importance for aspect in aspects], np.float32)
    return np.asarray(importance / (importance.sum() or 1))


def place_of(skill: str, aspects: Sequence[Aspect]) -> int:
    """Where a stated skill stands among a task's aspects."""
    return [_phrase(aspect.name) for aspect in aspects].index(_phrase(skill))


class Topics:
    """The network's expertise areas, as phrases to look for in a task."""

    def __init__(self, retriever: Retriever) -> None:
        self.corpus, self._lexicon = retriever.corpus, retriever.words

    @cached_property
    def _areas(self) -> dict[Phrase, int]:
        commonest_last = np.argsort(self.corpus.skills.frequencies, kind="stable")
        return {_phrase(self.corpus.skills.labels[area]): area for area in commonest_last.tolist()}

    def aspects(self, match: Match) -> list[Aspect]:
        """The stated skills, then the topics of the text in its own words, then its strands if it has several."""
        stated, words = _distinct(match.task.skills), WORD.findall(match.task.text)
        if is_brief := len(match.task.text.split()) <= BRIEF_WORDS:
            names = [name for run in _runs(words) for name in self._topics(run)]
        else:
            names = [*self._salient(words, match.nearest, match.shares, stated), *self._unknown(words)]
        found = [self._aspect(name, match, is_meant=is_brief) for name in _distinct([*stated, *names])[len(stated) :]]
        telling = [aspect for aspect in found if len(aspect.works) <= max(COMMONPLACE * len(self.corpus), 50)]
        kept = {aspect.name for aspect in sorted(telling, key=lambda aspect: -aspect.importance)[:MOST_FOUND_IN_BRIEF]}
        return [
            *(self._aspect(name, match, is_meant=True, is_stated=True) for name in stated),
            *(aspect for aspect in found if aspect.name in kept),
            *(() if is_brief else self._strands(match)),
        ] or found

    def _strands(self, match: Match) -> list[Aspect]:
        """The nearest works to a text on two fields may all be from one, so each part looks for its own."""
        parts, found = strands(match.task.text, self.corpus.words, len(self.corpus)), {}
        for part in parts if 1 < len(parts) <= MOST_STRANDS else ():
            (_, terms), _ = terms_of([part])
            nearness = self._lexicon.hits(terms, match.history.filter).cosine
            works = best(nearness * (nearness >= LEAST_COSINE), STRAND_WORKS)
            weights = (nearness[works] / nearness.max()) ** 2 * _recency(match, works)
            if len(works) and (topics := self._salient(WORD.findall(part), works, weights / weights.sum(), ())):
                name = f"the part on {' and '.join(topics[:2])}"
                found[name] = Aspect(name, True, works, weights, STRAND_WEIGHT * self._rarity(works))
        return list(found.values()) if len(found) > 1 else []

    def _topics(self, run: list[str]) -> Iterator[str]:
        """Neighbouring words that the network has never seen are taken for one topic."""
        if len(run) > 2 and run[0].lower() in ORDERS and _phrase(" ".join(run[:2])) not in self._areas:
            run = run[1:]
        for is_known, pieces in groupby(self._pieces(run), lambda piece: len(self._uses(piece)[0]) > 0):
            topics = [piece for piece in pieces if not _is_plain(piece)]
            yield from topics if is_known or not topics else [" ".join(topics)]

    def _pieces(self, run: list[str]) -> list[str]:
        """Cuts a run of words at its weakest joints, until each piece is a phrase of the network or one word."""
        name = " ".join(run)
        if len(run) == 1 or _phrase(name) in self._areas or len(self._phrase_uses(name)[0]) >= ESTABLISHED:
            return [name]
        cut = 1 + int(np.argmin([self._cohesion(*pair) for pair in pairwise(run)]))
        return self._pieces(run[:cut]) + self._pieces(run[cut:])

    def _cohesion(self, first: str, second: str) -> float:
        alone = len(self._uses(first)[0]) * len(self._uses(second)[0])
        return float(len(self._phrase_uses(f"{first} {second}")[0]) / np.sqrt(alone + 1))

    def _salient(self, words: list[str], nearest: Ints, shares: Floats, stated: Sequence[str]) -> list[str]:
        """Prefers areas that the text repeats, that are specific, and that the nearest works are about."""
        skills = self.corpus.skills
        support = skills.totals(nearest, shares)

        def salience(phrase: Phrase) -> float:
            area = self._areas[phrase]
            works = skills.frequencies[area]
            specific = np.log(1 + len(self.corpus) / works) * works / (works + 2)
            return float(np.sqrt(mentions[phrase] * len(phrase)) * specific * (0.1 + np.sqrt(support[area])))

        found = [mention for run in _runs(words) for mention in self._mentions(run)]
        mentions, names = Counter(phrase for phrase, _ in found), dict(reversed(found))
        taken = [phrase for phrase in map(_phrase, stated) if phrase]
        start = len(taken)
        for phrase in sorted(mentions, key=salience, reverse=True):
            if not any(set(phrase) <= set(other) or set(other) <= set(phrase) for other in taken):
                taken.append(phrase)
        return [names[phrase] for phrase in taken[start : start + MOST_FOUND]]

    def _mentions(self, run: list[str]) -> Iterator[tuple[Phrase, str]]:
        terms = [_phrase(word) for word in run]
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1):
                phrase = sum(terms[start:end], ())
                if phrase in self._areas and not _is_plain(name := " ".join(run[start:end])):
                    yield phrase, name

    def _unknown(self, words: list[str]) -> list[str]:
        """What a long text repeats and no work mentions. A word with a capital may be a name that it coins."""
        counts = Counter(word for word in words if word.isalpha() and word.islower() and word not in STOP_WORDS)
        repeated = [word for word, count in counts.most_common() if count > 1 and _phrase(word)]
        columns = self.corpus.words.find(np.array([_phrase(word)[0] for word in repeated], np.uint64))
        unknown = (repeated[place] for place in np.flatnonzero(columns < 0))
        return [word for word in unknown if not _is_plain(word)][:MOST_UNKNOWN]

    def _phrase_uses(self, name: str) -> tuple[Ints, Floats]:
        _, (_, pairs) = terms_of([name])
        return _holding_all(self.corpus.pairs, pairs)

    def _uses(self, name: str) -> tuple[Ints, Floats]:
        """The works that have the phrase or, without any, all of its words, and how often."""
        works, counts = self._phrase_uses(name)
        return (works, counts) if len(works) else _holding_all(self.corpus.words, np.array(_phrase(name), np.uint64))

    def _aspect(self, name: str, match: Match, is_meant: bool, is_stated: bool = False) -> Aspect:
        works, counts = self._uses(name)
        rarity, is_about = self._rarity(works), counts > 1
        if len(phrase := _phrase(name)) > 1:
            is_about |= len(works) <= RARE
            # A work that dwells on each word, if never side by side, is as good as a mention.
            scattered, counts = _holding_all(self.corpus.words, np.array(phrase, np.uint64))
            more = np.setdiff1d(scattered[counts > 2], works, assume_unique=True)
            works, is_about = np.concatenate([works, more]), np.pad(is_about, (0, len(more)))
        if (area := self._areas.get(phrase)) is not None:
            is_about |= np.isin(works, self.corpus.skills.in_column(area))
        weights = np.where(is_about, 1, MENTION_WEIGHT) * _recency(match, works)
        # A word that works only use in passing, such as "helps", is no speciality however rare it is.
        topicality = 1 if " " in name else np.sqrt((is_about.sum() + 1) / (len(works) + 2))
        return Aspect(name, is_meant, works, weights, float(rarity * (STATED_WEIGHT if is_stated else topicality)))

    def _rarity(self, works: Ints) -> float:
        return float(np.log(2 + len(self.corpus) / (len(works) + 5)))


def _recency(match: Match, works: Ints) -> Floats:
    return np.asarray((0.5 + 0.5 * np.exp2(-match.history.ages[works] / 5)) * match.history.visible[works])


def _distinct(names: Sequence[str]) -> list[str]:
    """The first spelling of each."""
    firsts: dict[Phrase, str] = {}
    for name in names:
        firsts.setdefault(_phrase(name), name)
    return list(firsts.values())


def _runs(words: list[str]) -> Iterator[list[str]]:
    """The stretches between punctuation and words that carry no topic."""

    def is_content(word: str) -> bool:
        return not word.isdigit() and word.lower() not in STOP_WORDS and bool(_phrase(word))

    return (list(run) for has_content, run in groupby(words, is_content) if has_content)


def _is_plain(name: str) -> bool:
    return (key := phrase_key(name)) in GENERIC or key in VAGUE_PHRASES or key in ASKING


def _phrase(text: str) -> Phrase:
    return tuple(term for term in map(term_of, tokens(text)) if term not in (BREAK, SKIP))


def _holding_all(table: Table, terms: Terms) -> tuple[Ints, Floats]:
    """The rows that hold every term, and how often each holds its scarcest."""
    columns = table.find(terms)
    if not len(columns) or (columns < 0).any():
        return np.zeros(0, int), np.zeros(0)
    cells = [slice(*table.columns.indptr[column : column + 2]) for column in columns]
    rows, counts = table.columns.indices[cells[0]], table.columns.data[cells[0]]
    for more in cells[1:]:
        rows, own, other = np.intersect1d(rows, table.columns.indices[more], assume_unique=True, return_indices=True)
        counts = np.minimum(counts[own], table.columns.data[more][other])
    return rows, counts
