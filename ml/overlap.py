"""Counts what lists have in common."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ml.arrays import Floats, Ints
from ml.compiled import compiled

OWNER_BITS = 16
"""An entry holds an item, and below it the number of its list, so that one plain sort orders both."""
OWNER = (1 << OWNER_BITS) - 1


def overlaps(lists: Sequence[Sequence[int]]) -> Floats:
    """For each two lists of distinct numbers, how many they share. The diagonal holds their lengths."""
    lengths = np.array(list(map(len, lists)), int)
    items = np.fromiter(chain.from_iterable(lists), np.int64, lengths.sum())
    return _counted(np.sort(items << OWNER_BITS | np.repeat(np.arange(len(lists)), lengths)), len(lists))


@compiled
def _counted(entries: Ints, size: int) -> Floats:
    counts, first = np.zeros((size, size), np.float32), 0
    for place, entry in enumerate(entries):
        if entry >> OWNER_BITS != entries[first] >> OWNER_BITS:
            first = place
        for other in entries[first : place + 1]:
            counts[entry & OWNER, other & OWNER] += 1
    for one in range(size):
        for another in range(one):
            counts[another, one] = counts[one, another]
    return counts
