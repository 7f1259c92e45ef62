"""Rules as an integer program for HiGHS, which finds a team that keeps them or proves that there is none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import inf, log

import numpy as np
from scipy import sparse

from convene.errors import ConveneError
from ml.rules import Quota, Rule, Variety

SECONDS = 30
VARIABLES_A_SECOND = 2000
FRONT = 500
INFEASIBLE = 2


class Program:
    """Minimises a cost over variables that are whole numbers from 0."""

    def __init__(self) -> None:
        self._costs: list[float] = []
        self._ceilings: list[float] = []
        self._rows: list[tuple[list[int], list[int], float, float]] = []

    def team(self, costs: Mapping[str, float]) -> dict[str, int]:
        """Adds a choice of people. Returns the variable of each."""
        return {id: self._variable(cost) for id, cost in costs.items()}

    def require(self, team: Mapping[str, int], rule: Rule, shortfall_cost: float | None = None) -> None:
        """With a cost, a minimum may be missed at that price for each member short. A maximum always holds."""
        groups = [sorted(team[id] for id in group if id in team) for group in rule.groups]
        if isinstance(rule, Variety):
            groups = [self._representatives(groups)]
        most = rule.most if isinstance(rule, Quota) else inf
        for group in dict.fromkeys(map(tuple, groups)):
            if rule.least and shortfall_cost:
                self.bound([*group, self._variable(shortfall_cost, rule.least)], rule.least, most)
            else:
                self.bound(list(group), rule.least, most)

    def bound(self, variables: list[int], least: float = 0, most: float = inf) -> None:
        if least > 0 or len(variables) > most:
            self._rows.append((variables, [1] * len(variables), least, most))

    def solve(self, gap: float, hurried_gap: float = inf) -> set[int] | None:
        """The variables that are not 0, or None if the rules cannot all hold.

        The cost is within `gap` of the least or, once the time is up, within `hurried_gap`.
        """
        from scipy.optimize import Bounds, LinearConstraint, milp  # Slow to import, and most requests need none.

        self._variable(0)  # HiGHS refuses a program without any.
        variables, factors, least, most = zip(*self._rows, ([], [], 0, 0), strict=True)
        matrix = sparse.csr_array(
            (np.concatenate(factors), np.concatenate(variables).astype(int), np.cumsum([0, *map(len, variables)])),
            shape=(len(variables), len(self._costs)),
        )
        seconds = SECONDS + len(self._costs) // VARIABLES_A_SECOND
        result = milp(
            self._costs,
            integrality=np.ones(len(self._costs), int),
            bounds=Bounds(0, self._ceilings),
            constraints=LinearConstraint(matrix, least, most),
            options={"time_limit": seconds, "mip_rel_gap": gap},
        )
        if result.status == INFEASIBLE:
            return None
        if result.x is None or (result.mip_gap or 0) > hurried_gap:
            raise ConveneError(f"The constraints could not be settled in {seconds} seconds. Ask for fewer at once.")
        return set(np.flatnonzero(result.x > 0.5).tolist())

    def _variable(self, cost: float, ceiling: float = 1) -> int:
        self._costs.append(cost)
        self._ceilings.append(ceiling)
        return len(self._costs) - 1

    def _representatives(self, groups: list[list[int]]) -> list[int]:
        """A variable for each person in each group: at most one a group, and one a chosen person."""
        roles: defaultdict[int, list[int]] = defaultdict(list)
        for group in groups:
            for person in group:
                roles[person].append(self._variable(0))
            self.bound([roles[person][-1] for person in group], most=1)
        for person, own in roles.items():
            self._rows.append(([person, *own], [1, *[-1] * len(own)], 0, inf))
        return [role for own in roles.values() for role in own]


def satisfy(ids: Sequence[str], rules: Sequence[Rule], largest: int) -> list[str] | None:
    """A team of at most `largest` that keeps the rules, drawn from as near the front of `ids` as they allow."""
    bars = [group for rule in rules if isinstance(rule, Quota) and rule.most == 0 for group in rule.groups]
    barred = set[str]().union(*bars)
    minimums = [
        (group, rule.least) for rule in rules if isinstance(rule, Quota) and rule.least for group in rule.groups
    ]
    if any(len(set(group) - barred) < least for group, least in minimums):
        return None
    ids = [id for id in ids if id not in barred]
    if len(ids) > FRONT and (near := satisfy(ids[:FRONT], rules, largest)):
        return near
    program = Program()
    team = program.team({id: log(2 + place) for place, id in enumerate(_worth_trying(ids, rules, largest))})
    program.bound(list(team.values()), 1, largest)
    for rule in rules:
        program.require(team, rule)
    chosen = program.solve(gap=0.05)
    return None if chosen is None else [id for id, variable in team.items() if variable in chosen]


def _worth_trying(ids: Sequence[str], rules: Sequence[Rule], largest: int) -> Iterable[str]:
    """People whom the rules cannot tell apart are interchangeable, so one team's worth of them is enough."""
    kinds: defaultdict[str, list[int]] = defaultdict(list)
    for number, group in enumerate(group for rule in rules for group in rule.groups):
        for id in group:
            kinds[id].append(number)
    seen: Counter[tuple[int, ...]] = Counter()
    for id in ids:
        seen[kind := tuple(kinds[id])] += 1
        if seen[kind] <= largest:
            yield id
