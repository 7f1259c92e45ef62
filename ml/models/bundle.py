"""The trained networks on disk: JSON and safetensors, with no pickle. Nothing in them belongs to one person."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from convene.errors import UnavailableError
from ml.arrays import Floats
from ml.corpus import Corpus
from ml.generator import Generator
from ml.manifest import damaged
from ml.models.encoder import Encoder
from ml.models.reranker import Reranker
from ml.models.space import Space
from ml.ranker import Subgraph
from ml.readings import Readings
from ml.retrieval import Match

if TYPE_CHECKING:  # transformers takes seconds to import, and a quick bundle does without it.
    from ml.models.reader import Reader
    from ml.models.writer import Writer

Network = TypeVar("Network", bound=torch.nn.Module)


@dataclass(frozen=True)
class Bundle:
    encoder: Encoder
    reranker: Reranker
    reader: "Reader | None" = None
    writer: "Writer | None" = None

    def save(self, folder: Path) -> None:
        for name, network in {"encoder": self.encoder, "reranker": self.reranker, "writer": self.writer}.items():
            if network:
                (folder / f"{name}.json").write_text(json.dumps(network.shape))
                save_file(network.state_dict(), folder / f"{name}.safetensors")
        if self.reader:
            self.reader.save(folder / "reader")

    @classmethod
    def load(cls, folder: Path, with_transformers: bool) -> Self:
        encoder, reranker = _load(Encoder, folder / "encoder"), _load(Reranker, folder / "reranker")
        if not with_transformers:
            return cls(encoder, reranker)
        from ml.models.reader import Reader
        from ml.models.writer import Writer

        try:
            reader = Reader(str(folder / "reader"))
        except (UnavailableError, SafetensorError) as error:
            raise damaged(folder, error.__cause__ or error) from error
        return cls(encoder, reranker, reader, _load(Writer, folder / "writer"))

    def over(self, corpus: Corpus, readings: Readings) -> "Trained":
        vectors = readings.of(corpus) if self.reader else np.zeros((len(corpus), 0), np.float32)
        space = Space(corpus, self.encoder, self.reader, vectors)
        return Trained(space, generators_over(space, self.writer), self.reranker)


@dataclass(frozen=True)
class Trained:
    """A bundle at work on one state of the network."""

    space: Space
    generators: Mapping[str, Generator]
    reranker: Reranker

    def enrich(self, match: Match) -> Match:
        return self.space.enrich(match)

    def rerank(self, subgraph: Subgraph) -> Floats:
        return self.reranker.probabilities(subgraph)


def generators_over(space: Space, writer: "Writer | None") -> Mapping[str, Generator]:
    if not writer:
        return {}
    from ml.models.generators import TeamGenerators

    return TeamGenerators(space, writer).by_name


def _load(kind: Callable[..., Network], stem: Path) -> Network:
    try:
        with torch.device("meta"):  # Spares the random start that the weights would overwrite.
            network = kind(**json.loads(stem.with_suffix(".json").read_bytes()))
        device = "cuda" if torch.cuda.is_available() else "cpu"
        network.load_state_dict(load_file(stem.with_suffix(".safetensors"), device), assign=True)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise damaged(stem.parent, error) from error
    return network.eval()
