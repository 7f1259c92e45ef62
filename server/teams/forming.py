"""Forms the teams for a brief."""

from collections.abc import Sequence
from itertools import chain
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
    written = _written(brief, count)
    shortlist = Shortlist(brief, [*ids, *chain(*written), *also])
    if own := [team for team in written if set(team) <= set(shortlist.ids) and not shortlist.broken(team)]:
        return Formed(shortlist, [*own, *_alternatives(shortlist, own, count)])
    if not (team := _best(shortlist, size)):
        search = Search(brief, ids)
        if not search.team:
            return Formed(shortlist, [], search.impasse())
        shortlist = Shortlist(brief, [*ids, *search.team, *also])
        team = _best(shortlist, size) or search.team
    teams = [team, *_alternatives(shortlist, [team], count)]
    return Formed(shortlist, sorted(teams, key=shortlist.objective.value, reverse=True))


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


def _written(brief: Brief, count: int) -> list[list[str]]:
    """The teams of the generator that the request names, if it writes any."""
    request = brief.request
    if not request.generator:
        return []
    return list(filter(None, brief.ranking.written_teams(count, request.size, request.include, request.exclude)))[
        :count
    ]


@stage("assemble")
def _best(shortlist: Shortlist, likeliest: int) -> list[str] | None:
    """The best of any size in a stated range. Otherwise, of the possible size nearest to the likeliest."""
    request = shortlist.brief.request
    if not set(request.include) <= set(shortlist.eligible):
        return None
    objective, rules = shortlist.choice, shortlist.makeup
    largest = request.max_size or request.size or limits.TEAM_SIZE
    if rules and not satisfy(objective.ids, [each.rule for each in shortlist.requirements], largest):
        return None
    sizes = sorted(range(request.size or 1, largest + 1), key=lambda size: abs(size - likeliest))
    teams = filter(None, (best_team(objective, size, rules, request.include) for size in sizes))
    return max(teams, key=objective.value, default=None) if request.size else next(teams, None)


@stage("assemble")
def _alternatives(shortlist: Shortlist, chosen: list[list[str]], count: int) -> list[list[str]]:
    """Further teams of the first one's size, up to `count` in all."""
    request, teams = shortlist.brief.request, list(chosen)
    while len(teams) < count and len(teams[0]) > len(request.include):
        rules = [*shortlist.makeup, *(unlike(team, request.include) for team in teams)]
        if not (another := best_team(shortlist.choice, len(teams[0]), rules, request.include)):
            break
        teams.append(another)
    return teams[len(chosen) :]
