"""How a shortlist of people is connected: directly, or through shared collaborators."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import connectivity
from graph.database import Database
from ml.arrays import Floats
from ml.overlap import overlaps
from server.enquiry import tie_matrices

INDIRECT_CLOSENESS = 0.3
"""The most that shared collaborators can give, and the least that a joint paper gives."""
REACH = np.array([0, 0, 1, 0.6, 0.3])
"""What two people are worth to a bridge, by the links between them. 0 links stands for more than 4."""


class Neighbourhood:
    @stage("ties")
    def __init__(self, database: Database, ids: Sequence[str]) -> None:
        self._database, self.ids = database, ids
        self.number = {id: number for number, id in enumerate(ids)}
        direct, collaborators = connectivity.ties_and_collaborators(database, ids)
        self.ties = tie_matrices(direct, len(ids))
        self._last_years = dict(zip(zip(direct.firsts, direct.seconds, strict=True), direct.last_years, strict=True))
        self._shared = overlaps(collaborators)

    def affinity(self, purpose: pb.Purpose.ValueType) -> Floats:
        """How well each two people suit the purpose."""
        if purpose == pb.PURPOSE_PANEL:
            return 1 - self.closeness - np.eye(len(self.ids))
        return self._bridging if purpose == pb.PURPOSE_BRIDGE else self.closeness

    @cached_property
    def _bridging(self) -> Floats:
        """High for two people whose circles of collaborators hardly overlap, yet lie close."""
        firsts, seconds, links = connectivity.distances(self._database, self.ids)
        reach, circles = np.zeros((len(self.ids), len(self.ids))), self._shared.diagonal()
        reach[firsts, seconds] = reach[seconds, firsts] = REACH[links]
        overlap = self._shared / np.minimum.outer(circles, circles).clip(min=1)
        return np.asarray(reach * (1 - overlap) ** 2)

    @cached_property
    def closeness(self) -> Floats:
        """From 0 for strangers to 1 for frequent, recent co-authors."""
        direct = 1 - (1 - INDIRECT_CLOSENESS) * np.exp(-self.ties.strength)
        closeness = np.where(self.ties.papers > 0, direct, INDIRECT_CLOSENESS * self._shared / (self._shared + 3))
        np.fill_diagonal(closeness, 0)
        return closeness

    def ties_of(self, id: str, team: Sequence[str]) -> Iterator[pb.Tie]:
        """To those members with whom they share a paper or a collaborator."""
        for other in team:
            pair, person = (self.number[id], self.number[other]), pb.Person(id=other)
            if papers := int(self.ties.papers[pair]):
                year = self._last_years.get(pair) or self._last_years.get(pair[::-1], 0)
                yield pb.Tie(person=person, papers=papers, strength=self.ties.strength[pair], last_year=year)
            elif self._shared[pair] and other != id:
                yield pb.Tie(person=person)
