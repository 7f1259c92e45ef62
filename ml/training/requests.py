"""Past works as practice requests, each hidden from everything that scores it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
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
MOST_FOLDS = 4
VALIDATION_SHARE, MOST_VALIDATION = 0.1, 600

ReadWorks = Callable[[Sequence[str]], Mapping[str, Work]]


class Request(NamedTuple):
    work: int
    task: Task
    is_future: bool
    """Whether history is cut at its year, as it is for users. Otherwise only the work itself is hidden."""


@dataclass(frozen=True)
class Fold:
    known: Mask
    """The works that this fold's encoder may learn from. No request is among them."""
    requests: list[Request]
    validation: list[Request]


class Practice:
    """Deals works into folds by a hash of their ids, so that every run and recipe validates on the same ones."""

    def __init__(self, corpus: Corpus, read: ReadWorks, seed: int) -> None:
        self.corpus, self._read, self._random = corpus, read, np.random.default_rng(seed)
        self._cuts: dict[int, History] = {}
        members = corpus.members
        has_record = members.rows.sign() @ (members.frequencies > 1)
        usable = np.flatnonzero((has_record > 0) & (corpus.team_sizes <= LARGEST_TEAM) & ~corpus.is_profile)
        if len(usable) < FEWEST_WORKS:
            raise InvalidInputError(
                f"Training needs {FEWEST_WORKS} works by people who have several, and this network has {len(usable)}. "
                "Ingest more. Until then, Convene answers from retrieval alone."
            )
        self._is_new = _newest(corpus)
        lot = hashes(corpus.ids) / 2.0**64
        is_rich = np.asarray(corpus.words.columns.sum(axis=1)) > 40
        # Teams and full abstracts teach the most, and the newest years are a third of the draw where they can be.
        odds = np.where(self._is_new, max(0.5 / max(self._is_new.mean(), 0.01), 1), 1)
        odds = odds * np.where(is_rich, 1, 0.05) * np.where(corpus.team_sizes > 1, 1, 0.05)
        drawn = usable[np.argsort(-np.log1p(-lot[usable]) / odds[usable], kind="stable")]
        held = min(math.ceil(VALIDATION_SHARE * len(drawn)), MOST_VALIDATION)
        self._validation, self._rest = drawn[:held], drawn[held:]

    def folds(self, requests: int, most: int = MOST_FOLDS, validates: bool = True) -> list[Fold]:
        """Takes up to `requests` works that no earlier call took."""
        room = HIDDEN_SHARE * len(self.corpus)
        older = np.cumsum(~self._is_new[self._rest])
        taken = self._rest[: min(requests, int(np.searchsorted(older, most * room)))]
        count = max(math.ceil(older[len(taken) - 1] / room), 1)
        self._rest = self._rest[len(taken) :]
        folds = []
        for number in range(count):
            works, held = taken[number::count], self._validation[number::count]
            if not validates:
                works, held = np.split(works, [-math.ceil(VALIDATION_SHARE * len(works))])
            known = ~self._is_new
            known[works] = known[held] = False
            validation = self._requests(held, [np.random.default_rng(work) for work in held], times=1)
            times = min(math.ceil(requests / len(taken) - 0.25), 2)
            folds.append(Fold(known, self._requests(works, [self._random] * len(works), times), validation))
        return folds

    def _requests(self, works: Ints, randoms: Sequence[np.random.Generator], times: int) -> list[Request]:
        texts = self._read([self.corpus.ids[work] for work in works])
        return [
            Request(work, task, bool(self._is_new[work]) and random.random() < 0.7)
            for work, random in zip(works.tolist(), randoms, strict=True)
            if (found := texts.get(self.corpus.ids[work]))
            for task in list(_forms(found, random))[:times]
        ]

    def history(self, request: Request) -> History:
        years = self.corpus.years
        if request.is_future:
            year = int(years[request.work])
            return self._cuts.setdefault(year, History(self.corpus, years < year))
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


def _forms(work: Work, random: np.random.Generator) -> Iterator[Task]:
    """The ways in which users ask, in random order: mostly a description, else one line or a few skills."""
    skills = tuple(work.skills[: random.integers(2, 11)])
    forms = [(Task(work.abstract), 0.62), (Task(work.abstract, skills), 0.06), (Task(work.title), 0.16)]
    for task, _ in sorted([*forms, (Task("", skills), 0.16)], key=lambda form: random.exponential() / form[1]):
        if task.wording:
            yield task
