"""Puts the evidence beside each person of an answer."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import evidence
from graph.database import Database
from ml.aspects import COVERED
from server.teams.brief import Brief
from server.teams.neighbourhood import Neighbourhood

PAPERS_SHOWN = 3
GO_BETWEENS_SHOWN = 5
PAST_MEMBERS_SHOWN = 20


class Reasons:
    """Makes messages that hold ids, for `name_all` to complete with one query."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self._ranking, self._corpus = brief, brief.ranking, brief.ranking.corpus

    @stage("explain")
    def candidates(self, ids: Sequence[str]) -> list[pb.Candidate]:
        ranking = self._ranking
        covered = (ranking.depths(ids) >= COVERED).tolist()
        rows = zip(ids, self._corpus.members.find(ids), self._brief.scores(ids), covered, strict=True)
        return [
            pb.Candidate(
                id=id,
                score=score,
                covers=[aspect.name for aspect in compress(ranking.aspects, covers)],
                papers=self._papers(expert) if expert >= 0 else [],
                proposed_by=ranking.proposed_by(id),
            )
            for id, expert, score, covers in rows
        ]

    def _papers(self, expert: int) -> list[pb.Paper]:
        """The nearest to the task, with a lead for those that bear out an aspect."""
        match, works = self._ranking.match, self._corpus.members.in_column(expert)
        works = works[(match.words.bm25[works] > 0) & ~self._corpus.is_profile[works]]
        nearness = match.relevance(works) + sum(0.25 * np.isin(works, aspect.works) for aspect in self._ranking.aspects)
        return [
            pb.Paper(id=self._corpus.ids[work]) for work in works[np.argsort(-nearness, kind="stable")[:PAPERS_SHOWN]]
        ]

    def members(self, ids: Sequence[str], team: Sequence[str], neighbourhood: Neighbourhood) -> list[pb.Candidate]:
        """With their ties to the team."""
        members = self.candidates(ids)
        for member in members:
            ties = (_tie(member.id, other, neighbourhood) for other in team if other != member.id)
            member.ties.extend(tie for tie in ties if tie.papers or tie.shared_collaborators)
        return members

    def past_teams(self) -> list[pb.PastTeam]:
        proposals, members = self._ranking.proposals, self._corpus.members
        drawn_on = proposals.get("rag") or proposals.get("retrieval")
        return [
            pb.PastTeam(
                paper=pb.Paper(id=self._corpus.ids[work]),
                members=[pb.Person(id=id) for id in members.labels[members.in_row(work)[:PAST_MEMBERS_SHOWN]]],
            )
            for work in (drawn_on.sources if drawn_on else [])
            if not self._corpus.is_profile[work]
        ]


def _tie(id: str, other: str, neighbourhood: Neighbourhood) -> pb.Tie:
    pair = neighbourhood.number[id], neighbourhood.number[other]
    tie = pb.Tie(person=pb.Person(id=other), papers=int(neighbourhood.ties.papers[pair]))
    if tie.papers:
        tie.strength, tie.last_year = neighbourhood.ties.strength[pair], neighbourhood.last_years[pair]
    else:
        shared = neighbourhood.shared_collaborators(id, other)
        tie.shared_collaborators.extend(pb.Person(id=middle) for middle in shared[:GO_BETWEENS_SHOWN])
    return tie


@stage("explain")
def name_all(database: Database, candidates: Sequence[pb.Candidate], past_teams: Sequence[pb.PastTeam] = ()) -> None:
    """Fills in names, affiliations and titles, and blanks the id of anything removed since it was indexed."""
    people: list[pb.Candidate | pb.Person] = [*candidates, *(one for team in past_teams for one in team.members)]
    people += [one for each in candidates for tie in each.ties for one in (tie.person, *tie.shared_collaborators)]
    papers = [paper for each in candidates for paper in each.papers] + [team.paper for team in past_teams]
    details = evidence.details(database, {one.id for one in people}, {one.id for one in papers})
    for candidate in candidates:
        candidate.organizations.extend(details.organizations.get(candidate.id, []))
    for person in people:
        person.id, person.name = (person.id, details.names[person.id]) if person.id in details.names else ("", "")
    for paper in papers:
        paper.CopyFrom(pb.Paper(**details.papers.get(paper.id, {})))
