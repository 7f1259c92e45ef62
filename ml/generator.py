"""The one interface of candidate generators, and the one shape of their answers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ml.arrays import Ints
from ml.votes import Votes

if TYPE_CHECKING:
    from ml.retrieval import Match


@dataclass(frozen=True)
class Task:
    text: str = ""
    skills: tuple[str, ...] = ()

    @property
    def wording(self) -> str:
        return ". ".join(filter(None, [self.text, *self.skills]))


class Wishes(NamedTuple):
    """What whole teams a generator should write. People are numbered as in the corpus."""

    teams: int
    size: int
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()


class Proposal(NamedTuple):
    probabilities: Votes
    """Each expert's chance of being on the team."""
    sources: Ints = np.zeros(0, int)
    """The past works that the generator drew on."""


class Generator(Protocol):
    def propose(self, match: "Match") -> Proposal: ...

    def write(self, match: "Match", wishes: Wishes) -> list[list[int]]:
        """Whole teams, or none where that is left to the assembler."""
