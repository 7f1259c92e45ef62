"""One step of the beam search for teams, compiled. A part of a team is a row of candidate numbers."""

from collections.abc import Sequence
from heapq import heappop, heappush, heapreplace
from typing import NamedTuple, Self

import numpy as np

from ml.arrays import Floats, Ints
from ml.compiled import compiled
from ml.objective import Objective
from ml.rules import Quota, Rule, Variety, membership


class Worth(NamedTuple):
    """An objective for teams of one size, with the weights multiplied in, so that a team is worth a plain sum."""

    fit: Floats
    depth: Floats
    affinity: Floats
    marks: Ints
    """Random, so that their sum tells two sets of members apart."""

    @classmethod
    def of(cls, objective: Objective, size: int) -> Self:
        relevance, coverage, connection = objective.weights
        parts = (
            objective.fit * (relevance / size),
            objective.depth * objective.importance * coverage,
            objective.affinity * (2 * connection / max(size * (size - 1), 1)),
        )
        fit, depth, affinity = (np.ascontiguousarray(part, np.float64) for part in parts)
        return cls(fit, depth, affinity, np.random.default_rng(0).integers(1 << 56, size=len(fit)))


class Bounds(NamedTuple):
    """The rules, as matrices of groups by candidates."""

    quotas: Floats
    least: Floats
    most: Floats
    variety: Floats
    least_variety: int

    @classmethod
    def of(cls, rules: Sequence[Rule], ids: Sequence[str]) -> Self:
        quotas = [(group, rule) for rule in rules if isinstance(rule, Quota) for group in rule.groups]
        variety = next((rule for rule in rules if isinstance(rule, Variety)), Variety([], 0))
        return cls(
            membership([group for group, _ in quotas], ids),
            np.array([rule.least for _, rule in quotas], np.float64),
            np.array([min(rule.most, len(ids)) for _, rule in quotas], np.float64),
            membership(variety.groups, ids),
            int(variety.least),
        )


@compiled
def grown(parts: Ints, size: int, width: int, worth: Worth, bounds: Bounds) -> Ints:
    """The `width` best distinct parts that have one more member and could still keep the rules, best first."""
    count, members = parts.shape
    kept, seen = [(0.0, 0, 0)][:0], {-1}  # Numba takes their types from a first item.
    for row in range(count):
        part, mark = parts[row], 0
        worths, is_barred = _with_each(part, worth), _barred(part, size - members - 1, bounds)
        for member in part:
            mark += worth.marks[member]
        for joining in range(len(worths)):
            entry, is_full = (worths[joining], -row, -joining), len(kept) == width
            if is_barred[joining] or (is_full and entry[0] <= kept[0][0]) or mark + worth.marks[joining] in seen:
                continue
            seen.add(mark + worth.marks[joining])
            if is_full:
                heapreplace(kept, entry)
            else:
                heappush(kept, entry)
    found = np.empty((len(kept), members + 1), np.int64)
    for place in range(len(found) - 1, -1, -1):
        _, row, joining = heappop(kept)
        for at in range(members):
            found[place, at] = parts[-row, at]
        found[place, members] = -joining
    return found


@compiled
def _with_each(part: Ints, worth: Worth) -> Floats:
    """What a part is worth once each candidate has joined it."""
    candidates, aspects = worth.depth.shape
    worths, covered, own = worth.fit.copy(), np.zeros(aspects), 0.0
    for member in part:
        own += worths[member]
        for joining in range(candidates):
            worths[joining] += worth.affinity[member, joining]
        for aspect in range(aspects):
            covered[aspect] = max(covered[aspect], worth.depth[member, aspect])
    for joining in range(candidates):
        worths[joining] += own
        for aspect in range(aspects):
            worths[joining] += max(covered[aspect], worth.depth[joining, aspect])
    return worths


@compiled
def _barred(part: Ints, left: int, bounds: Bounds) -> Floats:
    """Above 0 for the candidates with whom a rule could no longer hold, given `left` more places after theirs."""
    candidates = bounds.quotas.shape[1]
    barred, represented = np.zeros(candidates, np.float32), np.zeros(candidates, np.float32)
    for number, group in enumerate(bounds.quotas):
        held = _held(group, part)
        short = bounds.least[number] - held - left
        if held >= bounds.most[number] or short >= 1:
            is_lost = held > bounds.most[number] or short > 1
            inside, outside = is_lost or held >= bounds.most[number], short >= 1 or is_lost
            for joining in range(candidates):
                barred[joining] += inside if group[joining] else outside
    for group in bounds.variety:
        is_represented = _held(group, part) > 0
        for joining in range(candidates):
            represented[joining] += 1 if is_represented else group[joining]
    for joining in range(candidates):
        barred[joining] += represented[joining] + left < bounds.least_variety
    for member in part:
        barred[member] = 1
    return barred


@compiled
def _held(group: Floats, part: Ints) -> float:
    held = 0.0
    for member in part:
        held += group[member]
    return held
