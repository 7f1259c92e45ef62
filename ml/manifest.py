"""What a model bundle says of itself."""

from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from convene.errors import ConveneError
from ml.corpus import Corpus
from ml.terms import hashes

BUNDLE_FORMAT = 1
SAMPLED_WORKS = 200


class UnusableModelsError(ConveneError):
    """The bundle is damaged, or too new."""


class Validation(msgspec.Struct):
    """nDCG@10 on past works that the reranker did not learn from."""

    requests: int
    score: float
    gain: float
    """Over untrained retrieval, which makes bundles of different networks comparable."""
    gain_error: float


class Manifest(msgspec.Struct, kw_only=True):
    format: int = BUNDLE_FORMAT
    trained_at: str
    recipe: str
    t5: str | None
    seed: int
    works: int
    sample: list[str]
    """Hashes of some works' ids, to tell how much of the network is still the one that was learnt."""
    validation: Validation

    @staticmethod
    def sample_of(corpus: Corpus) -> list[str]:
        return [f"{key:x}" for key in np.sort(hashes(corpus.ids))[:SAMPLED_WORKS].tolist()]

    def share_kept(self, corpus: Corpus) -> float:
        return float(np.isin(np.array([int(key, 16) for key in self.sample], np.uint64), hashes(corpus.ids)).mean())

    def is_worse_than(self, other: "Manifest | None") -> bool:
        """By more than a standard error, or chance alone would block half of all retraining. None is no models."""
        gain, error = (other.validation.gain, other.validation.gain_error) if other else (0, 0)
        return bool(self.validation.gain < gain - np.hypot(self.validation.gain_error, error))

    def save(self, folder: Path) -> None:
        (folder / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            fields = msgspec.json.decode((folder / "manifest.json").read_bytes(), type=dict)
            if fields["format"] > BUNDLE_FORMAT:
                raise UnusableModelsError(f"The models in {folder} are from a newer Convene. Upgrade it.")
            return msgspec.convert(fields, cls)
        except (OSError, KeyError, msgspec.DecodeError) as error:
            raise damaged(folder, error) from error


def damaged(folder: Path, cause: object) -> UnusableModelsError:
    return UnusableModelsError(
        f"The models in {folder} are damaged ({cause}). Run `convene train --force` to replace them."
    )
