"""What one request has read from the graph about the people whom it considers."""

from collections.abc import Sequence

import numpy as np

from convene.stages import stage
from graph import connectivity, lookup
from graph.database import Database
from graph.lookup import Facts
from ml.ranker import Ties


class Enquiry:
    def __init__(self, database: Database, with_organizations: bool = False) -> None:
        self._database, self._with_organizations = database, with_organizations
        self.facts: dict[str, Facts] = {}

    @stage("eligibility")
    def present(self, ids: Sequence[str]) -> list[str]:
        """Those who are still in the network, whose facts are then at hand."""
        if unread := {id for id in ids if id not in self.facts}:
            self.facts |= lookup.facts(self._database, unread, self._with_organizations)
        return [id for id in dict.fromkeys(ids) if id in self.facts]

    @stage("ties")
    def ties(self, ids: Sequence[str]) -> Ties:
        """Their facts come along, which saves `present` a query."""
        ties, facts = connectivity.ties_and_facts(self._database, ids, self._with_organizations)
        self.facts |= facts
        return tie_matrices(ties, len(ids))


def tie_matrices(ties: connectivity.DirectTies, size: int) -> Ties:
    matrices, (firsts, seconds) = np.zeros((2, size, size), np.float32), np.array([ties.firsts, ties.seconds], int)
    matrices[:, firsts, seconds] = matrices[:, seconds, firsts] = np.array([ties.papers, ties.strengths])
    return Ties(*matrices)
