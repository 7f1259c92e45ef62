"""Array types, and the selections that every stage needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

FOLDS = 16


def best(scores: Floats, count: int) -> Ints:
    """Positions of the `count` highest positive scores, best first."""
    peaks = scores
    if len(scores) > 4 * FOLDS * count:  # The maxima of stripes bound the answer, and cost less than a partition.
        peaks = scores[: len(scores) // FOLDS * FOLDS].reshape(FOLDS, -1).max(axis=0)
    floor = np.partition(peaks, -count)[-count] if count < len(peaks) else 0
    found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return found[np.argsort(-scores[found], kind="stable")][:count]


def spans(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """For some rows of a compressed matrix: where their entries lie, and which of the rows owns each."""
    starts, lengths = offsets[rows], offsets[rows + 1] - offsets[rows]
    owners = np.repeat(np.arange(len(rows)), lengths)
    return np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners], owners


def places(known: NDArray[Any], wanted: NDArray[Any]) -> Ints:
    """Where each wanted value stands in a sorted array, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    found = known.searchsorted(wanted)
    found[known.take(found, mode="clip") != wanted] = -1
    return found
