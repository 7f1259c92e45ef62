"""The trained models on disk: safetensors, ONNX and JSON, with no pickle. Nothing in them belongs to one person."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from ml.arrays import Floats
from ml.features import features_of
from ml.generator import Generator
from ml.models.encoder import Encoder
from ml.models.generators import TeamGenerators, Writer
from ml.models.network import Network
from ml.models.reader import Reader
from ml.models.space import Space
from ml.ranker import Subgraph
from ml.retrieval import Match


class Bundle(NamedTuple):
    encoder: Encoder
    reranker: Network
    reader: Reader | None = None
    writer: Writer | None = None

    def save(self, folder: Path) -> None:
        save_file(self.encoder._asdict(), folder / "encoder.safetensors")
        (folder / "reranker.onnx").write_bytes(self.reranker.model)
        if self.reader and self.writer:
            self.reader.save(folder)
            self.writer.save(folder)

    @classmethod
    def load(cls, folder: Path, with_transformers: bool) -> Self:
        quick = Encoder(**load_file(folder / "encoder.safetensors")), Network((folder / "reranker.onnx").read_bytes())
        return cls(*quick, Reader.load(folder), Writer.load(folder)) if with_transformers else cls(*quick)


class Trained:
    """A bundle at work on one state of the network."""

    def __init__(self, bundle: Bundle, space: Space) -> None:
        self.space, self._reranker = space, bundle.reranker
        self.generators = generators_over(space, bundle.writer)

    def enrich(self, match: Match) -> Match:
        return self.space.enrich(match)

    def rerank(self, subgraph: Subgraph) -> Floats:
        (probabilities,) = self._reranker(*features_of(subgraph, self.space), np.ones(subgraph.pool_size, np.float32))
        return probabilities


def generators_over(space: Space, writer: Writer | None) -> Mapping[str, Generator]:
    return TeamGenerators(space, writer).by_name() if writer else {}
