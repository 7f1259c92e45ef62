"""Past works as practice requests, each hidden from everything that scores it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from convene.errors import InvalidInputError
from convene.works import Work
from ml.arrays import Ints, Mask
from ml.corpus import Corpus
from ml.generator import Task
from ml.retrieval import History
from ml.terms import hashes

FEWEST_WORKS = 50
LARGEST_TEAM = 20
HIDDEN_SHARE = 0.2
"""Of all works, the most that the newest years may hide from an encoder, and the most that a fold may."""
RECENT_YEARS, FEWEST_RECENT = 5, 400
FUTURE_SHARE, MOST_ASKINGS = 0.35, 3
VALIDATION_SHARE, MOST_VALIDATION = 0.1, 600

ReadWorks = Callable[[Sequence[str]], Mapping[str, Work]]


class Request(NamedTuple):
    work: int
    task: Task
    cutoff: int | None
    """The year from which on history is hidden. Without one, only the work itself is."""


@dataclass(frozen=True)
class Fold:
    known: Mask
    """The works that this fold's encoder may learn from. No request is among them."""
    requests: list[Request]
    validation: list[Request]


class Practice:
    """Most tasks lie in the future, so the newest works are asked with history cut before them. Some tasks are like
    work that is under way, so recent works are also asked with all else in view. Old works would teach a model to
    propose people who have moved on.

    Works are drawn by a hash of their ids, so that every run and recipe validates on the same ones.
    """

    def __init__(self, corpus: Corpus, read: ReadWorks, seed: int) -> None:
        self.corpus, self._read, self._seed = corpus, read, seed
        self._cuts: dict[int, History] = {}
        self._is_new = _newest(corpus)
        drawn = _drawn(corpus)
        ages = History(corpus, np.ones(len(corpus), bool)).ages[drawn]
        is_recent = ages <= max(RECENT_YEARS, np.sort(ages)[:FEWEST_RECENT][-1])
        # The generators need works of their own, so a quarter of the recent ones go to them if the rest are few.
        is_spared = (np.arange(len(drawn)) % 4 == 3) & ((~is_recent).sum() < len(drawn) / 4)
        recent = drawn[is_recent & ~is_spared]
        self._validation, self._recent = np.split(
            recent, [min(math.ceil(VALIDATION_SHARE * len(recent)), MOST_VALIDATION)]
        )
        others = np.flatnonzero(~is_recent | is_spared)
        self._others = drawn[others[np.argsort(others * np.exp2(ages[others].clip(max=50) / 3), kind="stable")]]

    def for_generators(self, requests: int) -> Fold:
        """All with history cut before them: with later works in view, a long record would count for too much."""
        works = self._others[: min(requests, math.ceil(HIDDEN_SHARE * len(self.corpus)))].tolist()
        askings = [(work, self._year(work)) for work in works]
        held = math.ceil(VALIDATION_SHARE * len(askings))
        return self._fold(askings[held:], askings[:held])

    def for_reranker(self, requests: int) -> list[Fold]:
        future = round(FUTURE_SHARE * requests)
        newest = self._recent[self._is_new[self._recent]][:future].tolist()
        turns = min(future // max(len(newest), 1), MOST_ASKINGS)
        askings = [(work, self._year(work, earlier=turn % 2)) for turn in range(turns) for work in newest]
        askings += [(work, None) for work in self._recent[: requests - len(askings)].tolist()]
        held = [(work, self._year(work) if self._is_new[work] else None) for work in self._validation.tolist()]
        older = sum(not self._is_new[work] for work, _ in askings)
        count = max(math.ceil(older / (HIDDEN_SHARE * len(self.corpus))), 1)
        return [self._fold(askings[number::count], held[number::count]) for number in range(count)]

    def _year(self, work: int, earlier: int = 0) -> int | None:
        year = int(self.corpus.years[work])
        return year - earlier if year > 0 else None

    def _fold(self, askings: list[tuple[int, int | None]], held: list[tuple[int, int | None]]) -> Fold:
        known = ~self._is_new
        known[[work for work, _ in askings + held]] = False
        return Fold(known, self._requests(askings, self._seed + 1), self._requests(held, seed=0))

    def _requests(self, askings: list[tuple[int, int | None]], seed: int) -> list[Request]:
        texts, random = self._read([self.corpus.ids[work] for work, _ in askings]), np.random.default_rng(seed)
        return [
            Request(work, _as_asked(found, random), cutoff)
            for work, cutoff in askings
            if (found := texts.get(self.corpus.ids[work]))
        ]

    def history(self, request: Request) -> History:
        years = self.corpus.years
        if request.cutoff:
            return self._cuts.setdefault(request.cutoff, History(self.corpus, years < request.cutoff))
        return History(self.corpus, np.arange(len(years)) != request.work)

    def team(self, request: Request, history: History) -> Ints:
        """The members who could be found: those with a visible work."""
        members = self.corpus.members
        team = members.in_row(request.work)
        return team[[history.visible[members.in_column(member)].any() for member in team]]


def _newest(corpus: Corpus) -> Mask:
    """The latest whole years that make up no more than HIDDEN_SHARE of the works, or the last if it is near that."""
    years = np.sort(corpus.years)
    edge = years[int(len(years) * (1 - HIDDEN_SHARE))]
    if edge == years[-1] > 0 and (years == edge).mean() < 1.5 * HIDDEN_SHARE:
        edge -= 1
    # A large network has requests enough in its last year, which is the most like what users ask.
    return np.greater(corpus.years, max(edge, years[max(len(years) - 3000, 0)] - 1, 0))


def _drawn(corpus: Corpus) -> Ints:
    """The works that can be asked, shuffled, with teams and full abstracts mostly first since they teach the most."""
    members = corpus.members
    has_record = members.rows.sign() @ (members.frequencies > 1)
    usable = np.flatnonzero((has_record > 0) & (corpus.team_sizes <= LARGEST_TEAM) & ~corpus.is_profile)
    if len(usable) < FEWEST_WORKS:
        raise InvalidInputError(
            f"Training needs {FEWEST_WORKS} works by people who have several, and this network has {len(usable)}. "
            "Ingest more. Until then, Convene answers from retrieval alone."
        )
    odds = np.where(corpus.words.columns.sum(axis=1) > 40, 1, 0.05) * np.where(corpus.team_sizes > 1, 1, 0.05)
    return usable[np.argsort((hashes(corpus.ids) / odds)[usable], kind="stable")]


def _as_asked(work: Work, random: np.random.Generator) -> Task:
    """One of the ways in which users ask: mostly a description, else one line or a few skills."""
    skills = tuple(work.skills[: random.integers(2, 11)])
    odds = {
        Task(work.abstract, skills): 0.05,
        Task(work.title): 0.15,
        Task("", skills): 0.15,
        Task(work.abstract): 0.65,
    }
    return min(odds, key=lambda task: (not task.wording, random.exponential() / odds[task]))
