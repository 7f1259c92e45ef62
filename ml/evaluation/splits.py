"""Divides works into a history and tasks whose real teams are known."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from convene.errors import InvalidInputError
from convene.works import Work
from ml.generator import Task

TEST_SHARE = 0.2
INPUTS = ("abstract", "title", "expertise", "both", *map(str, range(2, 11)))
"""A number stands for that many terms of expertise."""

SplitKind = Literal["time", "random", "folds"]


class Split(NamedTuple):
    history: list[Work]
    tests: list[Work]
    """With only the members whom the history knows, and at least two of them."""


def splits(works: Sequence[Work], kind: SplitKind, folds: int, most_tasks: int, seed: int) -> Iterator[Split]:
    works = [works[place] for place in np.random.default_rng(seed).permutation(len(works))]
    if kind == "time":
        year = _first_test_year(works)
        held_out = [[(work.year or 0) >= year for work in works]]
    else:
        parts = folds if kind == "folds" else round(1 / TEST_SHARE)
        held_out = [[place % parts == part for place in range(len(works))] for part in range(parts)]
        held_out = held_out if kind == "folds" else held_out[:1]
    for is_held in held_out:
        history = [work for work, held in zip(works, is_held, strict=True) if work.is_profile or not held]
        known = {member for work in history for member in work.members}
        tests = [
            work._replace(members=members)
            for work, held in zip(works, is_held, strict=True)
            if held and len(members := [member for member in work.members if member in known]) > 1
        ]
        if len(tests) < 2:
            raise InvalidInputError("Too few held-out works have two members with other work. Ingest more records.")
        yield Split(history, tests[: max(most_tasks // len(held_out), 2)])


def _first_test_year(works: Sequence[Work]) -> int:
    """The last year, or as many as hold a twentieth of the works."""
    years = sorted(work.year for work in works if work.year)
    year = years[-(len(years) // 20 + 1)] if years else 0
    if not years or year == years[0]:
        raise InvalidInputError("A split by time needs works from several years. Use --split random.")
    return year


def task_of(work: Work, form: str) -> Task:
    """A work as a request. One without an abstract is described by its title or, without that, its skills."""
    description, skills = work.abstract or work.title or ", ".join(work.skills), tuple(work.skills[:10])
    if form.isdigit():
        return Task("", skills[: int(form)])
    forms = {"abstract": (description, ()), "title": (work.title, ()), "expertise": ("", skills)}
    return Task(*forms.get(form, (description, skills)))
