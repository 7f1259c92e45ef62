"""Chooses the best teams that keep the rules: a beam search, then swaps, with a solver where the rules are tight."""

from collections.abc import Sequence

import numpy as np

from ml.arrays import Floats, Ints, Mask
from ml.beam import Bounds, Worth, grown
from ml.objective import Objective
from ml.rules import Quota, Rule, Variety
from ml.solver import satisfy

BEAM = 48
RULED_BEAM = 256
"""Rules send many promising starts into dead ends."""


def likeliest_size(probabilities: Floats, usual_size: float) -> int:
    """The number of best candidates whose expected F1 against the true team is highest, and at least two.

    Where nobody stands out that number grows without end, so it is held to the size that such tasks have taken.
    """
    hits = np.cumsum(np.sort(probabilities)[::-1][: int(np.ceil(usual_size))])
    return max(int(np.argmax(hits / (np.arange(1, len(hits) + 1) + usual_size))) + 1, min(len(probabilities), 2))


def covering_size(covers: Mask) -> int:
    """About how many candidates it takes to cover every aspect that any of them does."""
    size = 0
    while covers.any():
        covers = covers[:, ~covers[covers.sum(axis=1).argmax()]]
        size += 1
    return size


def best_team(
    objective: Objective, size: int, rules: Sequence[Rule] = (), fixed: Sequence[str] = ()
) -> list[str] | None:
    """None only where no team of these candidates keeps the rules."""
    if not len(fixed) <= size <= len(objective.ids):
        return None
    search = _Search(objective, size, rules, fixed)
    found = [team] if (team := search.best_from(fixed)) else []
    # The beam meets a maximum as it goes, but may leave a minimum until too late.
    if not found or any(rule.least for rule in rules):
        by_fit = [objective.ids[number] for number in np.argsort(-objective.fit, kind="stable")]
        whole = [*rules, Quota([objective.ids], least=size), Quota([[id] for id in fixed], least=1)]
        if (team := satisfy(by_fit, whole, size)) and (team := search.best_from(team)):
            found.append(team)
    return max(found, key=objective.value, default=None)


def unlike(team: Sequence[str], fixed: Sequence[str]) -> Quota:
    """An alternative to a team shares at most half of its free places."""
    free = set(team) - set(fixed)
    return Quota([free], most=len(free) // 2)


class _Search:
    """Works on many parts of teams at once, each a row of candidate numbers with the fixed members first."""

    def __init__(self, objective: Objective, size: int, rules: Sequence[Rule], fixed: Sequence[str]) -> None:
        self.objective, self.size, self.fixed = objective, size, list(fixed)
        self.rules, self.worth, self.bounds = rules, Worth.of(objective, size), Bounds.of(rules, objective.ids)
        self.width = RULED_BEAM if rules and size <= 10 else BEAM

    def best_from(self, start: Sequence[str]) -> list[str] | None:
        start = list(dict.fromkeys([*self.fixed, *start]))[: self.size]
        if len(self.fixed) == self.size:
            return start if all(rule.holds(start) for rule in self.rules) else None
        team = self._completed(self.objective.numbers(start[: self.size - 1])[None])
        while team:
            members = self.objective.numbers(team)
            swapped = self._completed(np.array([np.delete(members, at) for at in range(len(self.fixed), self.size)]))
            if not swapped or self.objective.value(swapped) <= self.objective.value(team) + 1e-9:
                break
            team = swapped
        return team

    def _completed(self, parts: Ints) -> list[str] | None:
        while parts.shape[1] < self.size and len(parts):
            parts = grown(parts, self.size, self.width, self.worth, self.bounds)
        teams = ([self.objective.ids[number] for number in part] for part in parts)
        varieties = [rule for rule in self.rules if isinstance(rule, Variety)]
        return next((team for team in teams if all(rule.holds(team) for rule in varieties)), None)
