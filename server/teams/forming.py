"""Forms the teams for a brief."""

from collections.abc import Sequence
from typing import NamedTuple

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from ml.aspects import COVERED
from ml.assembly import best_team, covering_size, likeliest_size, unlike
from ml.solver import satisfy
from server import limits
from server.teams.brief import Brief
from server.teams.impasse import Search
from server.teams.shortlist import Shortlist, contenders


class Formed(NamedTuple):
    shortlist: Shortlist
    teams: list[list[str]]
    impasse: pb.Impasse | None = None
    """Set where there are no teams."""


def form(brief: Brief, count: int, also: Sequence[str] = ()) -> Formed:
    """Up to `count` teams for a task that matches something. The shortlist also holds `also`."""
    ids = contenders(brief)
    size = _likeliest_size(brief, ids)
    written = _written(brief)
    shortlist = Shortlist(brief, [*ids, *written, *also])
    is_own = bool(written) and set(written) <= set(shortlist.ids) and not shortlist.broken(written)
    team = written if is_own else _best(shortlist, size)
    if not team:
        search = Search(brief, ids)
        if not search.team:
            return Formed(shortlist, [], search.impasse())
        shortlist = Shortlist(brief, [*ids, *search.team, *also])
        team = _best(shortlist, size) or search.team
    teams = [team, *_alternatives(shortlist, team, count - 1)]
    teams[is_own:] = sorted(teams[is_own:], key=shortlist.objective.value, reverse=True)
    return Formed(shortlist, teams)


def _likeliest_size(brief: Brief, ids: Sequence[str]) -> int:
    request, ranking = brief.request, brief.ranking
    if request.size or not ids:
        return request.size or 1
    meant = [aspect.is_meant for aspect in ranking.aspects]
    size = max(
        likeliest_size(ranking.scores(ids), ranking.match.usual_size),
        covering_size(ranking.depths(ids)[:, meant] >= COVERED),
        len(request.include) + 1,
    )
    return min(size, request.max_size or limits.TEAM_SIZE)


def _written(brief: Brief) -> list[str]:
    """The best team of the generator that the request names, if it writes teams."""
    request = brief.request
    if not request.generator:
        return []
    return next(iter(brief.ranking.written_teams(1, request.size, request.include, request.exclude)), [])


@stage("assemble")
def _best(shortlist: Shortlist, likeliest: int) -> list[str] | None:
    """The best of any size in a stated range. Otherwise, of the possible size nearest to the likeliest."""
    request = shortlist.brief.request
    if not set(request.include) <= set(shortlist.eligible):
        return None
    objective = shortlist.objective_for(shortlist.eligible)
    rules = [requirement.rule for requirement in shortlist.field.makeup(request)]
    largest = request.max_size or request.size or limits.TEAM_SIZE
    if rules and not satisfy(objective.ids, [each.rule for each in shortlist.requirements], largest):
        return None
    sizes = sorted(range(request.size or 1, largest + 1), key=lambda size: abs(size - likeliest))
    teams = filter(None, (best_team(objective, size, rules, request.include) for size in sizes))
    return max(teams, key=objective.value, default=None) if request.size else next(teams, None)


@stage("assemble")
def _alternatives(shortlist: Shortlist, team: list[str], count: int) -> list[list[str]]:
    request, teams = shortlist.brief.request, [team]
    objective = shortlist.objective_for(shortlist.eligible)
    rules = [requirement.rule for requirement in shortlist.field.makeup(request)]
    while len(teams) <= count and len(team) > len(request.include):
        rules.append(unlike(teams[-1], request.include))
        if not (another := best_team(objective, len(team), rules, request.include)):
            break
        teams.append(another)
    return teams[1:]
