"""Chooses teams that trade off relevance, coverage and collaboration."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ml.arrays import Floats

STARTS = 6


class Measures(NamedTuple):
    relevance: float
    coverage: float
    collaboration: float


@dataclass(frozen=True)
class Objective:
    """Candidates are numbered from 0, and every value runs from 0 to 1."""

    fit: Floats
    depth: Floats
    """Candidates by aspects."""
    closeness: Floats
    """Candidates by candidates, with 0 on the diagonal."""
    weights: Measures

    def measures(self, team: Sequence[int]) -> Measures:
        members = list(team)
        return Measures(
            float(self.fit[members].mean()),
            float(self.depth[members].max(axis=0).mean()) if self.depth.size else 1.0,
            float(self.closeness[np.ix_(members, members)].sum()) / max(len(team) * (len(team) - 1), 1),
        )

    def value(self, team: Sequence[int]) -> float:
        return float(np.dot(self.measures(team), self.weights)) / sum(self.weights)

    def gains(self, team: list[int], size: int) -> Floats:
        """What each other candidate would add to a team on its way to `size` members."""
        covered = self.depth[team].max(axis=0, initial=0)
        gains: Floats = (
            self.weights.relevance * self.fit / size
            + self.weights.coverage * (self.depth - covered).clip(min=0).sum(axis=1) / max(len(covered), 1)
            + self.weights.collaboration * 2 * self.closeness[team].sum(axis=0) / max(size * (size - 1), 1)
        )
        gains[team] = -np.inf
        return gains


def likeliest_size(probabilities: Floats, usual_size: float) -> int:
    """The number of best candidates whose expected F1 against the true team is highest, and at least two.

    Where nobody stands out that number grows without end, so it is held to the size that such tasks have taken.
    """
    hits = np.cumsum(np.sort(probabilities)[::-1][: int(np.ceil(usual_size))])
    return max(int(np.argmax(hits / (np.arange(1, len(hits) + 1) + usual_size))) + 1, min(len(probabilities), 2))


def assemble(
    objective: Objective, size: int, fixed: Sequence[int], count: int, seeds: Iterable[Sequence[int]] = ()
) -> list[list[int]]:
    """Up to `count` teams, best first. No two share more than half of their free places."""
    teams: list[list[int]] = []
    leaders = np.argsort(-objective.fit, kind="stable").tolist()
    for _ in range(count):
        search = _Search(objective, size, list(fixed), teams)
        fresh = [leader for leader in leaders if not any(leader in team for team in teams)]
        starts = [[], *([leader] for leader in fresh[:STARTS]), *seeds]
        found = [team for start in starts if (team := search.best_from(start)) and sorted(team) not in teams]
        if not found:
            break
        teams.append(sorted(max(found, key=objective.value)))
    return sorted(teams, key=objective.value, reverse=True)


@dataclass(frozen=True)
class _Search:
    objective: Objective
    size: int
    fixed: list[int]
    earlier: list[list[int]]

    def best_from(self, start: Sequence[int]) -> list[int] | None:
        """Fills the team greedily, then swaps one member at a time while that helps."""
        team = self.fixed.copy()
        for member in start:
            if len(team) < self.size and self._gains(team)[member] > -np.inf:
                team.append(member)
        while len(team) < self.size:
            gains = self._gains(team)
            if gains.max() == -np.inf:
                return None
            team.append(int(gains.argmax()))
        while any(self._swap(team, place) for place in range(len(self.fixed), self.size)):
            pass
        return team

    def _swap(self, team: list[int], place: int) -> bool:
        gains = self._gains(team[:place] + team[place + 1 :])
        is_better = bool(gains.max() > gains[team[place]] + 1e-9)
        if is_better:
            team[place] = int(gains.argmax())
        return is_better

    def _gains(self, team: list[int]) -> Floats:
        gains = self.objective.gains(team, self.size)
        for other in self.earlier:
            if len(set(team) & set(other)) - len(self.fixed) >= (self.size - len(self.fixed)) // 2:
                gains[other] = -np.inf
        return gains
