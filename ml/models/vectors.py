"""A unit vector for each work, in 8 bits a dimension, with a FAISS index to find the nearest."""

import math
from pathlib import Path
from typing import Self

import faiss
import numpy as np
from numpy.typing import NDArray

from ml.arrays import Floats, Ints, mapped
from ml.careers import Careers
from ml.compiled import compiled
from ml.retrieval import NEAREST_WORKS, Channel, History

SCANNED = 12_000
"""About how many vectors a search reads, however many there are."""
ADDED_AT_ONCE = 50_000


class Vectors:
    def __init__(self, codes: NDArray[np.int8], middles: Floats, steps: Floats, index: "faiss.Index") -> None:
        """Each dimension has a range of its own, because a few lie far from 0 in every work."""
        self._codes, self._middles, self._steps, self._index = codes, middles, steps, index
        self._probes = math.ceil(faiss.extract_index_ivf(index).nlist * min(SCANNED / len(codes), 1))

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        count, width = vectors.shape
        cells = math.isqrt(count) if count > SCANNED else 1
        index = faiss.index_factory(width, f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
        clustering = faiss.extract_index_ivf(index).cp
        clustering.min_points_per_centroid, clustering.niter = 1, 6
        index.train(vectors[:: max(count // max(50 * cells, SCANNED), 1)])
        codes, lowest, highest = np.empty(vectors.shape, np.int8), vectors.min(axis=0), vectors.max(axis=0)
        middles, steps = (lowest + highest) / 2, (highest - lowest) / 254 + 1e-7
        for start in range(0, count, ADDED_AT_ONCE):
            some = slice(start, start + ADDED_AT_ONCE)
            index.add(vectors[some])
            codes[some] = ((vectors[some] - middles) / steps).round()
        return cls(codes, middles, steps, index)

    def __getitem__(self, works: Ints) -> Floats:
        return np.asarray(self._codes[works] * self._steps + self._middles)

    def sums(self, careers: Careers, weights: Floats) -> Floats:
        """For each person, the weighted sum of their works' vectors."""
        sums = _sums(self._codes, careers.works, weights, careers.owners, careers.people)
        return np.asarray(sums * self._steps + careers.total(weights)[:, None] * self._middles)

    def channel(self, vector: Floats, history: History) -> Channel:
        options = faiss.SearchParametersIVF()
        options.nprobe = self._probes
        if history.filter is not None:
            visible = np.packbits(history.filter, bitorder="little")
            selector = faiss.IDSelectorBitmap(len(visible), faiss.swig_ptr(visible))  # Named, or it would be freed.
            options.sel = selector
        _, (leaders,) = self._index.search(vector[None], NEAREST_WORKS, params=options)
        scaled, offset = vector * self._steps, vector @ self._middles
        return Channel(
            lambda works: _dots(self._codes, works.astype(int), scaled) + offset,
            leaders[leaders >= 0],
            len(self._codes),
        )

    def save(self, stem: Path) -> None:
        np.save(stem, self._codes)
        np.save(f"{stem}-ranges", np.stack([self._middles, self._steps]))
        faiss.serialize_index(self._index).tofile(stem.with_suffix(".faiss"))

    @classmethod
    def load(cls, stem: Path) -> Self:
        codes = mapped(stem.with_suffix(".npy"))
        middles, steps = np.load(f"{stem}-ranges.npy")
        return cls(codes, middles, steps, faiss.deserialize_index(np.fromfile(stem.with_suffix(".faiss"), np.uint8)))


@compiled
def _dots(codes: NDArray[np.int8], works: Ints, vector: Floats) -> Floats:
    dots = np.empty(len(works), np.float32)
    for place, work in enumerate(works):
        code, dot = codes[work], np.float32(0)
        for dimension in range(len(vector)):
            dot += np.float32(code[dimension]) * vector[dimension]
        dots[place] = dot
    return dots


@compiled
def _sums(codes: NDArray[np.int8], works: Ints, weights: Floats, groups: Ints, count: int) -> Floats:
    sums = np.zeros((count, codes.shape[1]), np.float32)
    for place, work in enumerate(works):
        code, weight, total = codes[work], weights[place], sums[groups[place]]
        for dimension in range(len(total)):
            total[dimension] += weight * np.float32(code[dimension])
    return sums
