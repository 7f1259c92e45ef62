"""Array types, and the selections that every stage needs."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

FOLDS = 16


def mapped(path: Path) -> NDArray[Any]:
    """A saved array, whose pages all processes share."""
    return np.asarray(np.load(path, mmap_mode="r"))


def best(scores: Floats, count: int) -> Ints:
    """Positions of the `count` highest positive scores, best first."""
    found = _contenders(scores, count)
    return found[np.argsort(-scores[found], kind="stable")][:count]


def _contenders(scores: Floats, count: int) -> Ints:
    """In order, the positions of the `count` highest positive scores and of any that equal the last."""
    if len(scores) > 4 * FOLDS * max(count, 1):  # They lie in the stripes with the highest maxima.
        width = len(scores) // FOLDS
        stripes = _contenders(scores[: FOLDS * width].reshape(FOLDS, width).max(axis=0), count)
        found = np.append(stripes + width * np.arange(FOLDS)[:, None], np.arange(FOLDS * width, len(scores)))
        found = found[scores[found] > 0]
    else:
        found = np.flatnonzero(scores > 0)
    values = scores[found]
    return found[values >= np.partition(values, -count)[-count]] if count < len(found) else found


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
