"""Puts the evidence beside each person of an answer."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from ml.arrays import Ints, spans
from ml.aspects import COVERED
from ml.postings import are_among
from server.teams.brief import Brief
from server.teams.details import Past
from server.teams.neighbourhood import Neighbourhood

PAPERS_SHOWN = 3
ASPECT_LEAD = 0.25
PAST_MEMBERS_SHOWN = 20


class Reasons:
    """Makes messages that hold ids, for `complete` to fill in."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self._ranking, self._corpus = brief, brief.ranking, brief.ranking.corpus

    @stage("explain")
    def candidates(self, ids: Sequence[str]) -> list[pb.Candidate]:
        ranking = self._ranking
        covered = (ranking.depths(ids) >= COVERED).tolist()
        rows = zip(ids, self._brief.scores(ids).tolist(), covered, self._papers(ranking.experts(ids)), strict=True)
        names = [aspect.name for aspect in ranking.aspects]
        return [
            pb.Candidate(
                id=id,
                score=score,
                covers=compress(names, covers),
                papers=[pb.Paper(id=self._corpus.ids[work]) for work in works],
                proposed_by=ranking.proposed_by(id),
            )
            for id, score, covers, works in rows
        ]

    def _papers(self, experts: Ints) -> list[list[int]]:
        """Each one's nearest to the task, with a lead for those that bear out an aspect."""
        match, authored, known = self._ranking.match, self._corpus.members.columns, np.flatnonzero(experts >= 0)
        cells, owners = spans(authored.indptr, experts[known])
        works = authored.indices[cells]
        is_near = (match.words.bm25[works] > 0) & ~self._corpus.is_profile[works]
        works, owners = works[is_near], known[owners[is_near]]
        borne_out = sum(are_among(works, aspect.works).astype(np.int8) for aspect in self._ranking.aspects)
        works = works[np.lexsort((-(match.relevance(works) + ASPECT_LEAD * borne_out), owners))]
        starts = np.searchsorted(owners, np.arange(len(experts) + 1)).tolist()
        return [works[start:end][:PAPERS_SHOWN].tolist() for start, end in pairwise(starts)]

    def members(self, ids: Sequence[str], team: Sequence[str], neighbourhood: Neighbourhood) -> list[pb.Candidate]:
        """With their ties to the team."""
        members = self.candidates(ids)
        for member in members:
            member.ties.extend(neighbourhood.ties_of(member.id, team))
        return members

    def past(self) -> list[Past]:
        """The teams that the generators drew on."""
        proposals, members = self._ranking.proposals, self._corpus.members
        drawn_on = proposals.get("rag") or proposals.get("retrieval")
        return [
            Past(self._corpus.ids[work], members.labels[members.in_row(work)[:PAST_MEMBERS_SHOWN]].tolist())
            for work in (drawn_on.sources if drawn_on else [])
            if not self._corpus.is_profile[work]
        ]
