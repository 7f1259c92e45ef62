"""Stopwatches."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
ROUNDS = 5


def milliseconds(work: Callable[[Item], object], items: Iterable[Item]) -> list[float]:
    """For each item, one after another."""
    taken = []
    for item in items:
        started = time.perf_counter()
        work(item)
        taken.append(1000 * (time.perf_counter() - started))
    return taken


def in_turns(works: Sequence[Callable[[Item], object]], items: Sequence[Item]) -> list[list[float]]:
    """The milliseconds of each work on the same items. They take turns, so that none has the machine's better hour."""
    taken: list[list[float]] = [[] for _ in works]
    for turn in range(ROUNDS):
        for work, times in zip(works, taken, strict=True):
            times += milliseconds(work, items[turn::ROUNDS])
    return taken


def rate(work: Callable[[Item], object], items: Sequence[Item], at_once: int) -> float:
    """Items a second."""
    with ThreadPoolExecutor(at_once) as threads:
        started = time.perf_counter()
        list(threads.map(work, items))
        return len(items) / (time.perf_counter() - started)


def percentile(times: Sequence[float], rank: int) -> float:
    return float(np.percentile(times, rank))
