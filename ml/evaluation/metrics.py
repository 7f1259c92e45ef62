"""Scores answers against real teams, and compares systems task by task."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import ir_measures
import msgspec
import numpy as np
from scipy import stats

from convene.works import Work
from ml.arrays import Floats

RANK_MEASURES = {"Recall": "R", "Precision": "P", "nDCG": "nDCG", "MRR": "RR", "MAP": "AP"}


class Answer(NamedTuple):
    experts: list[str]
    """Best first."""
    team: list[str]


class Estimate(msgspec.Struct):
    """Margins are half the width of a 95% confidence interval."""

    mean: float
    margin: float
    difference: float
    """From the reference system, on the same tasks."""
    difference_margin: float


class Result(msgspec.Struct):
    input: str
    system: str
    tasks: int
    metrics: dict[str, Estimate]
    concentration: float
    """The Gini coefficient of the top-k picks over all experts: 0 if spread evenly, near 1 if a few get them all."""


class Judge:
    def __init__(self, history: Sequence[Work], k: int) -> None:
        self._k = k
        self._skills: defaultdict[str, set[str]] = defaultdict(set)
        self._works: defaultdict[str, set[str]] = defaultdict(set)
        for work in history:
            for member in work.members:
                self._skills[member].update(work.skills)
                self._works[member].add(work.id)

    def scores(self, tests: Sequence[Work], answers: Sequence[Answer]) -> dict[str, list[float]]:
        """For each metric, its value on each task."""
        truth = {str(task): dict.fromkeys(work.members, 1) for task, work in enumerate(tests)}
        run = {
            str(task): {id: -float(rank) for rank, id in enumerate(answer.experts[: self._k])}
            for task, answer in enumerate(answers)
        }
        names = {f"{measure}@{self._k}": f"{name}@{self._k}" for name, measure in RANK_MEASURES.items()}
        scores = {name: [0.0] * len(tests) for name in names.values()}
        for found in ir_measures.iter_calc(list(map(ir_measures.parse_measure, names)), truth, run):
            scores[names[str(found.measure)]][int(found.query_id)] = found.value
        pairs = [(work, answer.team) for work, answer in zip(tests, answers, strict=True)]
        return scores | {
            "team F1": [2 * len({*team} & {*work.members}) / (len(team) + len(work.members)) for work, team in pairs],
            "coverage": [self._coverage(work, team) for work, team in pairs],
            "collaboration": [self._collaboration(team) for _, team in pairs],
        }

    def _coverage(self, work: Work, team: list[str]) -> float:
        covered = [any(skill in self._skills[member] for member in team) for skill in work.skills]
        return float(np.mean(covered)) if covered else 1.0

    def _collaboration(self, team: list[str]) -> float:
        acquainted = [not self._works[one].isdisjoint(self._works[other]) for one, other in combinations(team, 2)]
        return float(np.mean(acquainted)) if acquainted else 0.0

    def concentration(self, answers: Sequence[Answer]) -> float:
        picks = Counter(id for answer in answers for id in answer.experts[: self._k])
        counts = np.sort([picks[id] for id in self._works])
        return float(np.linspace(-1, 1, 2 * len(counts) + 1)[1::2] @ counts / max(counts.sum(), 1))


def estimates(scores: Mapping[str, list[float]], reference: Mapping[str, list[float]]) -> dict[str, Estimate]:
    return {
        name: Estimate(*_interval(np.array(values)), *_interval(np.subtract(values, reference[name])))
        for name, values in scores.items()
    }


def _interval(values: Floats) -> tuple[float, float]:
    return float(values.mean()), float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))
