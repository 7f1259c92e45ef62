"""The visible works of some people, and sums over them."""

from functools import cached_property

import numpy as np

from ml.arrays import Floats, Ints, spans
from ml.compiled import compiled
from ml.retrieval import History
from ml.table import Table


class Careers:
    """One entry for each work of each person, grouped by person. Everyone must have a visible work."""

    def __init__(self, history: History, experts: Ints) -> None:
        self.corpus, self.people = history.corpus, len(experts)
        authored = self.corpus.members.columns
        cells, owners = spans(authored.indptr, experts)
        seen = history.visible[authored.indices[cells]]
        cells, self.owners = cells[seen], owners[seen]
        self.works, places = authored.indices[cells].astype(int), authored.data[cells]
        self._starts = np.searchsorted(self.owners, np.arange(len(experts)))
        self.ages, self.sizes = history.ages[self.works], self.corpus.team_sizes[self.works].astype(np.float32)
        self.counts = self.total(np.ones_like(self.ages))
        self.is_first = (places == 1).astype(np.float32)
        self.is_last = ((places == self.sizes) & (places > 1)).astype(np.float32)

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts, axis=-1)

    def log_total(self, values: Floats) -> Floats:
        return np.asarray(np.log(self.total(values) + 0.01))

    def most(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self._starts, axis=-1)

    def uses(self, table: Table, columns: Ints, weights: Floats) -> Floats:
        """Rows of `weights` by terms by people: the weight of their works that hold the term."""
        postings = table.columns.indptr, table.columns.indices
        return _uses(*postings, columns, *self._chains, self.owners, np.ascontiguousarray(weights.T), self.people)

    def joint(self, weights: Floats) -> Floats:
        """Rows of `weights` by people by people: the weight of the works that two have in common."""
        return _joint(self._chains[1], self.owners, weights, self.people)

    @cached_property
    def _chains(self) -> tuple[Ints, Ints]:
        """Each work's last entry, and each entry's previous one of the same work. From 1, with 0 for none."""
        return _chains(self.works, len(self.corpus))


@compiled
def _chains(works: Ints, height: int) -> tuple[Ints, Ints]:
    last, previous = np.zeros(height, np.uint32), np.zeros(len(works), np.uint32)
    for entry, work in enumerate(works):
        previous[entry], last[work] = last[work], entry + 1
    return last, previous


@compiled
def _uses(
    offsets: Ints, works: Ints, columns: Ints, last: Ints, previous: Ints, owners: Ints, weights: Floats, people: int
) -> Floats:
    uses = np.zeros((weights.shape[1], len(columns), people), np.float32)
    found = np.empty(len(owners) + 1, np.uint32)
    for term, column in enumerate(columns):
        count = 0
        for work in works[offsets[column] : offsets[column + 1]]:  # Without a branch, which could not be predicted.
            found[count] = last[np.uint32(work)]
            count += found[count] > 0
        for link in found[:count]:
            while link:
                for kind in range(weights.shape[1]):
                    uses[kind, term, owners[link - 1]] += weights[link - 1, kind]
                link = previous[link - 1]
    return uses


@compiled
def _joint(previous: Ints, owners: Ints, weights: Floats, people: int) -> Floats:
    joint = np.zeros((len(weights), people, people), np.float32)
    for entry, link in enumerate(previous):
        while link:
            for kind in range(len(weights)):
                joint[kind, owners[entry], owners[link - 1]] += weights[kind, entry]
                joint[kind, owners[link - 1], owners[entry]] += weights[kind, entry]
            link = previous[link - 1]
    return joint
