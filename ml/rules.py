"""The two shapes that every constraint on a team takes. People are named by id."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from scipy import sparse

from ml.arrays import Floats

Groups = Sequence[Collection[str]]


@dataclass(frozen=True)
class Quota:
    """Bounds the number of members from each group."""

    groups: Groups
    least: int = 0
    most: float = inf

    def holds(self, team: Collection[str]) -> bool:
        return all(self.least <= sum(id in group for id in team) <= self.most for group in self.groups)

    def at_fault(self, team: Collection[str]) -> list[str]:
        crowded = [group for group in self.groups if sum(id in group for id in team) > self.most]
        return [id for id in team if any(id in group for group in crowded)]


@dataclass(frozen=True)
class Variety:
    """Some members each stand for a different group, so one person with two groups counts once."""

    groups: Groups
    least: int

    def holds(self, team: Collection[str]) -> bool:
        matching = sparse.csgraph.maximum_bipartite_matching(sparse.csr_array(membership(self.groups, list(team))))
        return int((matching >= 0).sum()) >= self.least

    def at_fault(self, team: Collection[str]) -> list[str]:
        return []


Rule = Quota | Variety


def membership(groups: Groups, ids: Sequence[str]) -> Floats:
    """Groups by people."""
    number = {id: place for place, id in enumerate(ids)}
    matrix = np.zeros((len(groups), len(ids)), np.float32)
    for row, group in zip(matrix, groups, strict=True):
        row[[number[id] for id in group if id in number]] = 1
    return matrix
