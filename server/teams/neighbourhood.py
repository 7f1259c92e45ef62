"""How a shortlist of people is connected: directly, or through shared collaborators."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import connectivity
from graph.database import Database
from ml.arrays import Floats
from server.ranking import tie_matrices

INDIRECT_CLOSENESS = 0.3
"""The most that shared collaborators can give, and the least that a joint paper gives."""
REACH = np.array([0, 0, 1, 0.6, 0.3])
"""What two people are worth to a bridge, by the links between them. 0 links stands for more than 4."""


class Neighbourhood:
    @stage("ties")
    def __init__(self, database: Database, ids: Sequence[str]) -> None:
        self._database, self.ids = database, ids
        self.number = {id: number for number, id in enumerate(ids)}
        direct = connectivity.direct_ties(database, ids)
        self.ties = tie_matrices(direct, len(ids))
        self.last_years = np.zeros((len(ids), len(ids)), int)
        self.last_years[direct.firsts + direct.seconds, direct.seconds + direct.firsts] = direct.last_years * 2
        go_betweens = connectivity.go_betweens(database, ids)
        self._go_betweens = list(go_betweens)
        self._knows = np.zeros((len(ids), len(go_betweens)), np.float32)
        for column, known in enumerate(go_betweens.values()):
            self._knows[known, column] = 1

    def affinity(self, purpose: pb.Purpose.ValueType) -> Floats:
        """How well each two people suit the purpose."""
        if purpose == pb.PURPOSE_PANEL:
            return 1 - self.closeness - np.eye(len(self.ids))
        return self._bridging if purpose == pb.PURPOSE_BRIDGE else self.closeness

    @cached_property
    def _bridging(self) -> Floats:
        """High for two people whose circles of collaborators hardly overlap, yet lie close."""
        circles, pairs = connectivity.distances(self._database, self.ids)
        firsts, seconds, links = np.array(pairs, int).reshape(-1, 3).T
        reach = np.zeros((len(self.ids), len(self.ids)))
        reach[firsts, seconds] = reach[seconds, firsts] = REACH[links]
        overlap = self._knows @ self._knows.T / np.minimum.outer(circles, circles).clip(min=1)
        return np.asarray(reach * (1 - overlap) ** 2)

    @cached_property
    def closeness(self) -> Floats:
        """From 0 for strangers to 1 for frequent, recent co-authors."""
        shared = self._knows @ self._knows.T
        direct = 1 - (1 - INDIRECT_CLOSENESS) * np.exp(-self.ties.strength)
        closeness = np.where(self.ties.papers > 0, direct, INDIRECT_CLOSENESS * shared / (shared + 3))
        np.fill_diagonal(closeness, 0)
        return closeness

    def shared_collaborators(self, first: str, second: str) -> list[str]:
        shared = self._knows[self.number[first]] * self._knows[self.number[second]]
        return sorted(self._go_betweens[column] for column in np.flatnonzero(shared))
