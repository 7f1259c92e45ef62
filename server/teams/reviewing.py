"""Questions about a team that stands: how good it is, who could take a place on it, and why these people."""

from collections.abc import Iterator, Sequence

from convene.errors import InvalidInputError
from convene.v1 import convene_pb2 as pb
from graph import lookup
from server import limits
from server.teams import conflicts, impasse
from server.teams.brief import NO_MATCH, Brief
from server.teams.details import complete
from server.teams.forming import form
from server.teams.reasons import Reasons
from server.teams.requirements import Requirement
from server.teams.shortlist import Shortlist, best_eligible, contenders

RANKS_TOLD = 100


def score(brief: Brief, members: Sequence[str]) -> pb.ScoreTeamResponse:
    team = _team(brief, members)
    shortlist = Shortlist(brief, [*contenders(brief), *team])
    response = pb.ScoreTeamResponse(
        team=shortlist.describe(team),
        aspects=[aspect.name for aspect in brief.ranking.aspects],
        violations=_violations(brief, shortlist.broken(team), team),
    )
    complete(brief.database, response.team.members)
    response.note = shortlist.caution(response.team.members) if brief.ranking.match.is_found else NO_MATCH
    return response


def replace(brief: Brief, members: Sequence[str], leaving: str, top: int) -> pb.ReplaceMemberResponse:
    team, (leaver,), request = _team(brief, members), brief.resolve([leaving]), brief.request
    if leaver not in team:
        raise InvalidInputError(f"{brief.names[leaver]} is not on the team. Name the whole team, with who leaves.")
    if not brief.ranking.match.is_found:
        return pb.ReplaceMemberResponse(note=NO_MATCH)
    staying = [id for id in team if id != leaver]
    brief.settled = team
    request.include[:], request.size, request.max_size = staying, len(team), 0
    request.exclude[:] = [*(id for id in request.exclude if id not in team), leaver]
    shortlist, _, blocked = form(brief, 1, also=team)
    response = pb.ReplaceMemberResponse(team=shortlist.describe(team), impasse=blocked)
    reasons = Reasons(brief)
    for _, id in zip(range(top), _substitutes(shortlist, team, leaver), strict=False):
        (candidate,) = reasons.members([id], staying, shortlist.neighbourhood)
        response.substitutes.add(candidate=candidate, difference=shortlist.difference([*staying, id], team))
    complete(brief.database, [*response.team.members, *(each.candidate for each in response.substitutes)])
    response.note = impasse.note(blocked) if blocked else ""
    return response


def explain(brief: Brief, people: Sequence[str], members: Sequence[str]) -> pb.ExplainResponse:
    if not brief.ranking.match.is_found:
        return pb.ExplainResponse(note=NO_MATCH)
    if members:
        team = _team(brief, members)
        shortlist, note = Shortlist(brief, [*contenders(brief), *team, *people]), ""
    else:
        shortlist, teams, blocked = form(brief, 1)
        shortlist = Shortlist(brief, [*shortlist.ids, *people])
        team, note = ([], impasse.note(blocked)) if blocked else (brief.by_score(teams[0]), "")
    brief.names |= lookup.names(brief.database, shortlist.ids)
    ranked = best_eligible(brief, RANKS_TOLD)
    response = pb.ExplainResponse(
        standings=[_standing(shortlist, team, id, ranked) for id in people],
        members=[pb.Person(id=id, name=brief.names[id]) for id in team],
        note=note,
    )
    complete(brief.database, [standing.candidate for standing in response.standings])
    for standing in response.standings:
        standing.reasons.extend(_sentences(standing, shortlist, team))
    return response


def _team(brief: Brief, members: Sequence[str]) -> list[str]:
    if not limits.check("The number of members", len(members), limits.TEAM_SIZE):
        raise InvalidInputError("The team is empty. Name at least one member.")
    return brief.resolve(members)


def _violations(brief: Brief, broken: Sequence[Requirement], team: Sequence[str]) -> list[pb.Requirement]:
    return [
        each.message(
            pb.Person(id=id, name=brief.names[id]) for id in each.rule.at_fault(team) if each.field != "max_size"
        )
        for each in broken
    ]


def _exchanged(team: Sequence[str], leaving: str, joining: str) -> list[str]:
    return [joining if id == leaving else id for id in team]


def _newly_broken(shortlist: Shortlist, team: Sequence[str], old: Sequence[str]) -> list[Requirement]:
    return [requirement for requirement in shortlist.broken(team) if requirement.rule.holds(old)]


def _substitutes(shortlist: Shortlist, team: Sequence[str], leaving: str) -> Iterator[str]:
    """Those who could take a place and leave no constraint broken, best first."""
    teams = {id: _exchanged(team, leaving, id) for id in shortlist.eligible if id not in team}
    ranked = sorted(teams, key=lambda id: -shortlist.objective.value(teams[id]))
    return (id for id in ranked if not shortlist.broken(teams[id]))


def _standing(shortlist: Shortlist, team: Sequence[str], id: str, ranked: list[str]) -> pb.Standing:
    brief = shortlist.brief
    (candidate,) = Reasons(brief).members([id], team, shortlist.neighbourhood)
    standing = pb.Standing(candidate=candidate, is_member=id in team, rank=ranked.index(id) + 1 if id in ranked else 0)
    bars = [requirement for requirement in shortlist.field.bars(brief.request) if not requirement.rule.holds([id])]
    standing.obstacles.extend(_violations(brief, bars, [id]))
    if id in brief.conflicted:
        applicants = brief.request.constraints.independent_of
        standing.conflicts.extend(conflicts.between(brief.database, applicants, [id], brief.since))
    if id in team:
        options = {other: _exchanged(team, id, other) for other in shortlist.eligible if other not in team}
    else:
        options = {} if bars else {other: _exchanged(team, other, id) for other in team}
    by_value = sorted(options, key=lambda other: -shortlist.objective.value(options[other]))
    counterpart = next((other for other in by_value if not _newly_broken(shortlist, options[other], team)), None)
    if counterpart:
        standing.counterpart.CopyFrom(pb.Person(id=counterpart, name=brief.names[counterpart]))
        standing.difference.CopyFrom(shortlist.difference(options[counterpart], team))
    elif options and id not in team:
        nearest = min((options[other] for other in by_value), key=lambda new: len(_newly_broken(shortlist, new, team)))
        standing.obstacles.extend(_violations(brief, _newly_broken(shortlist, nearest, team), nearest))
    return standing


def _sentences(standing: pb.Standing, shortlist: Shortlist, team: Sequence[str]) -> Iterator[str]:
    candidate, difference, other = standing.candidate, standing.difference, standing.counterpart.name
    for obstacle in standing.obstacles:
        yield f"With them the team breaks a constraint: {obstacle.description}."
    yield from (f"{conflict.description}." for conflict in standing.conflicts)
    if standing.rank:
        yield f"By fit to the task, they are number {standing.rank} among the eligible."
    elif candidate.id in shortlist.eligible:
        yield f"By fit to the task, they are not among the first {RANKS_TOLD}."
    by_others = shortlist.covered([id for id in team if id != candidate.id])
    if alone := [aspect for aspect in candidate.covers if aspect not in by_others]:
        yield f"They cover {', '.join(alone)}, which no {'other ' * standing.is_member}member does."
    elif candidate.covers:
        yield f"They cover {', '.join(candidate.covers)}, as {'other ' * standing.is_member}members do."
    else:
        yield "They cover none of the task's aspects."
    if standing.is_member and candidate.id in shortlist.brief.request.include:
        yield "The request includes them."
    elif other:
        exchange = f"Their best substitute, {other}," if standing.is_member else f"In place of {other}, they"
        effect = f"{'raise' if difference.score > 0 else 'lower'} the team's score by {abs(difference.score):.3f}"
        loss = f" and leave {', '.join(difference.loses)} uncovered" if difference.loses else ""
        yield f"{exchange} would {effect}{loss}."
    elif standing.is_member:
        yield "None of the other leading candidates could take their place and keep the constraints."
