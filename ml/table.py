"""A sparse matrix with a row for each work and a labelled column for each term, person or skill."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ml.arrays import Floats, Ints, mapped, places, spans

PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Table:
    labels: NDArray[Any]
    """Sorted: 64-bit terms, or strings."""
    columns: "sparse.csc_array[np.float32]"

    @classmethod
    def of_terms(cls, height: int, rows: Ints, terms: NDArray[np.uint64]) -> Self:
        """Each cell counts a term in a work."""
        labels, columns = np.unique(terms, return_inverse=True)
        return cls._of_cells(height, labels, rows, columns, np.ones(len(rows)))

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[str]]) -> Self:
        """Each cell holds a name's place in its list, from 1."""
        labels = sorted({name for names in lists for name in names})
        column = {name: number for number, name in enumerate(labels)}
        cells = [
            (row, column[name], place)
            for row, names in enumerate(lists)
            for place, name in enumerate(dict.fromkeys(names), 1)
        ]
        return cls._of_cells(len(lists), np.array(labels, object), *np.array(cells, np.int32).reshape(-1, 3).T)

    @classmethod
    def _of_cells(cls, height: int, labels: NDArray[Any], rows: Ints, columns: Ints, values: NDArray[Any]) -> Self:
        cells = (values.astype(np.float32), (rows.astype(np.int32), columns.astype(np.int32)))
        return cls(labels, sparse.csc_array(cells, shape=(height, len(labels))))

    @classmethod
    def merged(cls, tables: Sequence["Table"], moves: Sequence[Ints], height: int) -> Self:
        """Joins tables, given the new number of each of their rows, or -1 to drop that row."""
        parts = [table._moved(rows, height) for table, rows in zip(tables, moves, strict=True)]
        labels = np.sort(np.concatenate([part.labels for part in parts]), kind="stable")
        labels = labels[np.r_[True, labels[1:] != labels[:-1]][: len(labels)]]
        homes = [np.searchsorted(labels, part.labels).astype(np.int32) for part in parts]
        offsets = np.zeros(len(labels) + 1, np.int32)
        for part, columns in zip(parts, homes, strict=True):
            offsets[columns + 1] += part.frequencies
        free = np.cumsum(offsets, out=offsets)[:-1].copy()
        rows, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
        for part, columns in zip(parts, homes, strict=True):
            cells = np.repeat(free[columns] - part.columns.indptr[:-1], part.frequencies) + np.arange(part.columns.nnz)
            rows[cells], values[cells] = part.columns.indices, part.columns.data
            free[columns] += part.frequencies
        merged = sparse.csc_array((values, rows, offsets), shape=(height, len(labels)))
        merged.sort_indices()
        return cls(labels, merged)

    def _moved(self, moves: Ints, height: int) -> "Table":
        """Without the dropped rows, and the labels that only they had."""
        rows, values, offsets = moves[self.columns.indices], self.columns.data, self.columns.indptr
        if len(dropped := np.flatnonzero(rows < 0)):
            rows, values = np.delete(rows, dropped), np.delete(values, dropped)
            offsets = offsets - np.searchsorted(dropped, offsets).astype(np.int32)
        is_used = np.diff(offsets) > 0
        labels, offsets = self.labels[is_used], offsets[np.r_[True, is_used]]
        return Table(labels, sparse.csc_array((values, rows, offsets), shape=(height, len(labels))))

    @cached_property
    def rows(self) -> "sparse.csr_array[np.float32]":
        return self.columns.tocsr()

    @cached_property
    def frequencies(self) -> Ints:
        """In how many works each label stands."""
        return np.diff(self.columns.indptr)

    def find(self, labels: NDArray[Any] | Sequence[str]) -> Ints:
        """The column of each label, or -1."""
        return places(self.labels, np.asarray(labels, self.labels.dtype))

    def in_row(self, row: int) -> Ints:
        """The columns of a row's list, in its order."""
        cells = slice(*self.rows.indptr[row : row + 2])
        return self.rows.indices[cells][np.argsort(self.rows.data[cells])]

    def in_column(self, column: int) -> Ints:
        return self.columns.indices[slice(*self.columns.indptr[column : column + 2])]

    def totals(self, rows: Ints, weights: Floats) -> Floats:
        """For each label, the summed weights of those rows that hold it."""
        cells, owners = spans(self.rows.indptr, rows)
        return np.bincount(self.rows.indices[cells], weights[owners], len(self.labels)).astype(np.float32)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for part in PARTS:
            np.save(folder / part, getattr(self.columns, part))
        if self.labels.dtype == object:
            (folder / "names.json").write_text(json.dumps(self.labels.tolist()))
        else:
            np.save(folder / "terms", self.labels)

    @classmethod
    def load(cls, folder: Path, height: int) -> Self:
        if (names := folder / "names.json").exists():
            labels = np.array(json.loads(names.read_bytes()), object)
        else:
            labels = mapped(folder / "terms.npy")
        data, indices, offsets = (mapped(folder / f"{part}.npy") for part in PARTS)
        return cls(labels, sparse.csc_array((data, indices, offsets), shape=(height, len(labels))))
