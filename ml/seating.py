"""Fills many panels at once, so that the load on each person stays within their cap."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ml.rules import Quota, Rule
from ml.solver import Program

GAP, HURRIED_GAP = 0.002, 0.05
"""How far the total cost may be from the least possible, and how far once the time is up."""


class Bench(NamedTuple):
    """Who could sit on one panel."""

    fit: Mapping[str, float]
    """From 0 to 1."""
    size: int
    rules: Sequence[Rule]
    pins: Sequence[str]


def seat(benches: Sequence[Bench], capacity: Callable[[str], int]) -> list[list[str]]:
    """Pins come first, then full panels, then the other minimums, then fit. Maximums always hold."""
    program = Program()
    seats: defaultdict[str, list[int]] = defaultdict(list)
    panels = []
    # Filling one seat can move a person on each panel, and must be worth more than all that fit.
    step = min(len(benches), 20) + 1.0
    for bench in benches:
        panels.append(panel := program.team({id: 1 - fit for id, fit in bench.fit.items()}))
        program.require(panel, Quota([[id] for id in bench.pins], least=1), shortfall_cost=16 * step)
        program.require(panel, Quota([panel], bench.size, bench.size), shortfall_cost=4 * step)
        for rule in bench.rules:
            program.require(panel, rule, shortfall_cost=step)
        for id, variable in panel.items():
            seats[id].append(variable)
    for id, variables in seats.items():
        program.bound(variables, most=capacity(id))
    chosen = program.solve(GAP, HURRIED_GAP) or set()
    return [[id for id, variable in panel.items() if variable in chosen] for panel in panels]
