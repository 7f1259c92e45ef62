"""What makes one team better than another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ml.arrays import Floats, Ints


class Measures(NamedTuple):
    relevance: float
    coverage: float
    connection: float


@dataclass(frozen=True)
class Objective:
    """Over some candidates, in the order of `ids`. Every value runs from 0 to 1."""

    ids: Sequence[str]
    fit: Floats
    depth: Floats
    """Candidates by aspects."""
    importance: Floats
    """Of each aspect. They sum to 1."""
    affinity: Floats
    """How well each two candidates go together, with 0 on the diagonal."""
    weights: Measures

    @cached_property
    def number(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(self.ids)}

    def numbers(self, team: Sequence[str]) -> Ints:
        return np.array([self.number[id] for id in team], int)

    def measures(self, team: Sequence[str]) -> Measures:
        members = self.numbers(team)
        return Measures(
            float(self.fit[members].mean()),
            float(self.depth[members].max(axis=0) @ self.importance) if self.depth.size else 1.0,
            mean_of_pairs(self.affinity, members),
        )

    def value(self, team: Sequence[str]) -> float:
        return float(np.dot(self.measures(team), self.weights)) / sum(self.weights)


def mean_of_pairs(matrix: Floats, members: Ints) -> float:
    return float(matrix[np.ix_(members, members)].sum()) / max(len(members) * (len(members) - 1), 1)
