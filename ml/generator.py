"""The one interface of candidate generators, and the one shape of their answers."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ml.arrays import Floats, Ints

if TYPE_CHECKING:
    from ml.retrieval import Match


@dataclass(frozen=True)
class Task:
    text: str = ""
    skills: tuple[str, ...] = ()

    @property
    def wording(self) -> str:
        return ". ".join(filter(None, [self.text, *self.skills]))


@dataclass(frozen=True)
class Wishes:
    """What whole teams a generator should write. People are numbered as in the corpus."""

    teams: int = 0
    size: int = 0
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()


@dataclass(frozen=True)
class Proposal:
    probabilities: Floats
    """For each expert of the corpus, the chance of being on the team. Wishes do not change it."""
    teams: list[list[int]] = field(default_factory=list)
    sources: Ints = field(default_factory=lambda: np.zeros(0, int))
    """The past works that the generator drew on."""


class Generator(Protocol):
    def propose(self, match: "Match", wishes: Wishes) -> Proposal: ...
