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

from ml.arrays import Floats, Ints, places, spans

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
    def merged(cls, parts: Sequence[tuple["Table", Ints]], height: int) -> Self:
        """Joins tables, each with the new number of each of its rows, or -1 to drop that row."""
        labels = np.sort(np.concatenate([table.labels for table, _ in parts]), kind="stable")
        labels = labels[np.r_[True, labels[1:] != labels[:-1]][: len(labels)]]
        rows = np.concatenate([moves[table.columns.indices] for table, moves in parts])
        columns = np.concatenate([np.repeat(np.searchsorted(labels, t.labels), t.frequencies) for t, _ in parts])
        values = np.concatenate([table.columns.data for table, _ in parts])
        kept = rows >= 0
        used = np.bincount(columns[kept], minlength=len(labels)) > 0
        return cls._of_cells(height, labels[used], rows[kept], (np.cumsum(used) - 1)[columns[kept]], values[kept])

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
            labels = np.asarray(np.load(folder / "terms.npy", mmap_mode="r"))
        data, indices, offsets = (np.asarray(np.load(folder / f"{part}.npy", mmap_mode="r")) for part in PARTS)
        return cls(labels, sparse.csc_array((data, indices, offsets), shape=(height, len(labels))))
