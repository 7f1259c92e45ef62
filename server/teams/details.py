"""Completes an answer that holds only ids, with one query."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import evidence
from graph.changed import NetworkChangedError
from graph.database import Database
from graph.evidence import Details

GO_BETWEENS_SHOWN = 5


class Past(NamedTuple):
    """A past team, by ids."""

    paper: str
    members: list[str]


@stage("details")
def complete(database: Database, candidates: Sequence[pb.Candidate], past: Sequence[Past] = ()) -> Details:
    """Drops evidence that has been removed since it was indexed. The candidates themselves must still be there."""
    ties = [(candidate.id, tie) for candidate in candidates for tie in candidate.ties]
    chosen: list[pb.Candidate | pb.Person] = [*candidates, *(tie.person for _, tie in ties)]
    indirect = [(id, tie) for id, tie in ties if not tie.papers]
    details = evidence.details(
        database,
        experts={person.id for person in chosen}.union(*(team.members for team in past)),
        papers={paper.id for one in candidates for paper in one.papers} | {team.paper for team in past},
        apart={one for id, tie in indirect for one in (id, tie.person.id)},
    )
    for id, tie in indirect:
        for middle, name in details.go_betweens(id, tie.person.id)[:GO_BETWEENS_SHOWN]:
            tie.shared_collaborators.add(id=middle, name=name)
    if any(one.id not in details.experts for one in chosen) or any(not tie.shared_collaborators for _, tie in indirect):
        raise NetworkChangedError
    for person in chosen:
        person.name = details.experts[person.id].name
    for candidate in candidates:
        candidate.organizations.extend(details.experts[candidate.id].organizations)
        found = [pb.Paper(**details.papers[paper.id]) for paper in candidate.papers if paper.id in details.papers]
        del candidate.papers[:]
        candidate.papers.extend(found)
    return details


def past_teams(past: Sequence[Past], details: Details) -> Iterator[pb.PastTeam]:
    for paper, members in past:
        if paper in details.papers:
            people = (pb.Person(id=id, name=details.experts[id].name) for id in members if id in details.experts)
            yield pb.PastTeam(paper=pb.Paper(**details.papers[paper]), members=people)
