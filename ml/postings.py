"""Compiled loops over sorted lists of works. Their cost follows the lists that they are given, not the network."""

import numpy as np

from ml.arrays import Floats, Ints, Mask
from ml.compiled import compiled
from ml.table import Table
from ml.terms import Terms


def holding_all(table: Table, terms: Terms, least: int = 1) -> tuple[Ints, Floats]:
    """The works that hold every term at least so often, and how often each holds its scarcest."""
    cells = table.columns
    return _intersection(table.labels, cells.indptr, cells.indices, cells.data, terms, least)


def column_sums(table: Table, columns: Ints, works: Ints, weights: Floats) -> Floats:
    """For each column, the summed weights of those works that stand in it. Column -1 is empty."""
    return _sums(table.columns.indptr, table.columns.indices, columns, works, weights)


@compiled
def seek(values: Ints, start: int, end: int, value: int) -> int:
    """The first place from `start` on with this value or a higher one. It looks near `start` first."""
    step = 1
    while start + step < end and values[start + step] < value:
        start += step
        step *= 2
    end = min(start + step, end)
    while start < end:
        middle = (start + end) // 2
        if values[middle] < value:
            start = middle + 1
        else:
            end = middle
    return start


@compiled
def _intersection(
    labels: Terms, offsets: Ints, works: Ints, counts: Floats, terms: Terms, least: int
) -> tuple[Ints, Floats]:
    columns, first, last = np.empty(len(terms), np.int64), 0, 0
    for number, term in enumerate(terms):
        columns[number] = seek(labels, 0, len(labels), term)
        column = columns[number]
        if column == len(labels) or labels[column] != term:
            return np.empty(0, np.int32), np.empty(0, np.float32)
        if not number or offsets[column + 1] - offsets[column] < last - first:
            first, last = offsets[column], offsets[column + 1]
    found, scarcest, size = np.empty(last - first, np.int32), np.empty(last - first, np.float32), 0
    for cell in range(first, last):
        found[size], scarcest[size] = works[cell], counts[cell]
        size += counts[cell] >= least
    for column in columns:
        cell, end, kept = offsets[column], offsets[column + 1], 0
        if cell == first:
            continue
        for place in range(size):
            cell = seek(works, cell, end, found[place])
            if cell < end and works[cell] == found[place] and counts[cell] >= least:
                found[kept], scarcest[kept] = found[place], min(scarcest[place], counts[cell])
                kept += 1
        size = kept
    return found[:size], scarcest[:size]


@compiled
def _sums(offsets: Ints, rows: Ints, columns: Ints, works: Ints, weights: Floats) -> Floats:
    sums = np.zeros(len(columns), np.float32)
    for number, column in enumerate(columns):
        cell, end = (offsets[column], offsets[column + 1]) if column >= 0 else (0, 0)
        place = 0
        while cell < end and place < len(works):
            if rows[cell] < works[place]:
                cell = seek(rows, cell, end, works[place])
            elif rows[cell] > works[place]:
                place = seek(works, place, len(works), rows[cell])
            else:
                sums[number] += weights[place]
                cell, place = cell + 1, place + 1
    return sums


@compiled
def united(first: Ints, first_values: Floats, second: Ints, second_value: float) -> tuple[Ints, Floats]:
    """The works of either list, each with its value in the first, or else with `second_value`."""
    works, values = np.empty(len(first) + len(second), np.int32), np.empty(len(first) + len(second), np.float32)
    one = other = size = 0
    while one < len(first) or other < len(second):
        if other == len(second) or (one < len(first) and first[one] <= second[other]):
            works[size], values[size] = first[one], first_values[one]
            other += other < len(second) and first[one] == second[other]
            one += 1
        else:
            works[size], values[size] = second[other], second_value
            other += 1
        size += 1
    return works[:size], values[:size]


@compiled
def are_among(works: Ints, others: Ints) -> Mask:
    """`works` may be several sorted lists, one after another."""
    found, place = np.zeros(len(works), np.bool_), 0
    for number, work in enumerate(works):
        place = seek(others, place if number and works[number - 1] < work else 0, len(others), work)
        found[number] = place < len(others) and others[place] == work
    return found
