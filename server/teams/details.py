"""Completes an answer that holds only ids, with one query."""

from collections.abc import Sequence

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import evidence
from graph.database import Database

GO_BETWEENS_SHOWN = 5


@stage("details")
def complete(database: Database, candidates: Sequence[pb.Candidate], past_teams: Sequence[pb.PastTeam] = ()) -> bool:
    """Blanks the id of anything removed since it was indexed. Says whether all candidates are there and available."""
    ties = [(candidate.id, tie) for candidate in candidates for tie in candidate.ties]
    people: list[pb.Candidate | pb.Person] = [*candidates, *(tie.person for _, tie in ties)]
    people += [person for team in past_teams for person in team.members]
    papers = [paper for candidate in candidates for paper in candidate.papers] + [team.paper for team in past_teams]
    indirect = [(id, tie) for id, tie in ties if not tie.papers]
    details = evidence.details(
        database,
        experts={person.id for person in people},
        papers={paper.id for paper in papers},
        apart={one for id, tie in indirect for one in (id, tie.person.id)},
    )
    for id, tie in indirect:
        for middle, name in details.go_betweens(id, tie.person.id)[:GO_BETWEENS_SHOWN]:
            tie.shared_collaborators.add(id=middle, name=name)
    for candidate in candidates:
        candidate.organizations.extend(details.experts.get(candidate.id, evidence.REMOVED).organizations)
    is_available = all(details.experts.get(candidate.id, evidence.REMOVED).is_available for candidate in candidates)
    for person in people:
        person.id, person.name, *_ = details.experts.get(person.id, evidence.REMOVED)
    for candidate in candidates:  # The last go-between of a tie may have just left.
        for tie in [tie for tie in candidate.ties if not (tie.papers or tie.shared_collaborators)]:
            candidate.ties.remove(tie)
    for paper in papers:
        paper.CopyFrom(pb.Paper(**details.papers.get(paper.id, {})))
    return is_available
