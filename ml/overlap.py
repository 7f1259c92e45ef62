"""Counts what lists have in common."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ml.arrays import Floats, Ints
from ml.compiled import compiled


def overlaps(lists: Sequence[Sequence[int]]) -> Floats:
    """For each two lists of distinct numbers, how many they share. The diagonal holds their lengths."""
    owners = np.repeat(np.arange(len(lists)), list(map(len, lists))) if lists else np.zeros(0, int)
    items = np.fromiter(chain.from_iterable(lists), np.int64, len(owners))
    order = np.argsort(items)
    return _counted(items[order], owners[order], len(lists))


@compiled
def _counted(items: Ints, owners: Ints, size: int) -> Floats:
    counts, first = np.zeros((size, size), np.float32), 0
    for place, owner in enumerate(owners):
        if items[place] != items[first]:
            first = place
        counts[owner, owner] += 1
        for other in owners[first:place]:
            counts[owner, other] += 1
            counts[other, owner] += 1
    return counts
