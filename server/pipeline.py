"""The requests that Convene answers. gRPC, the command line and the evaluator all come through here."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from convene.errors import ConveneError, InvalidInputError, NotFoundError
from convene.v1 import convene_pb2 as pb
from graph import connectivity, evidence
from ml.aspects import COVERED
from ml.assembly import Measures, Objective, assemble, likeliest_size
from server import limits
from server.library import Library
from server.neighbourhood import Neighbourhood
from server.ranking import Ranking
from server.reasons import Reasons

NO_MATCH = "Nothing in this network matches the request. Try the field's own terms, or ingest work from that field."
NOBODY_LEFT = "Everyone who matches the request is excluded or unavailable."
SHORTLIST = 30
SPECIALISTS_AN_ASPECT = 4
BRIEF_TASK_WORDS = 60


class Teams(NamedTuple):
    members: list[list[int]]
    objective: Objective
    neighbourhood: Neighbourhood

    def ids(self, team: Sequence[int]) -> list[str]:
        return [self.neighbourhood.ids[member] for member in team]


class Shortlisting(NamedTuple):
    """An answer without its evidence, for work in bulk."""

    experts: dict[str, float]
    team: list[str]
    coverage: float = 0
    collaboration: float = 0


class Pipeline:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.database = library.database

    def form_team(self, request: pb.FormTeamRequest) -> pb.FormTeamResponse:
        ranking = self._rank(request)
        response = pb.FormTeamResponse(aspects=[aspect.name for aspect in ranking.aspects])
        teams = self._teams(ranking, request)
        if not teams:
            response.note = NOBODY_LEFT if ranking.match.is_found else NO_MATCH
            return response
        reasons = Reasons(ranking)
        for team in teams.members:
            covered = teams.objective.depth[team].max(axis=0) >= COVERED
            response.teams.add(
                members=reasons.members(teams.ids(team), teams.neighbourhood),
                score=teams.objective.value(team),
                uncovered=[response.aspects[aspect] for aspect in np.flatnonzero(~covered)],
                **teams.objective.measures(team)._asdict(),
            )
        response.past_teams.extend(reasons.past_teams())
        reasons.name([member for team in response.teams for member in team.members], response.past_teams)
        return response

    def find_experts(self, request: pb.FindExpertsRequest) -> pb.FindExpertsResponse:
        top = limits.check("top", request.top, limits.EXPERTS) or len(request.among) or 10
        ranking = self._rank(request)
        if request.among:
            self._require(request.among)
            ids = _by_score(ranking, request.among)
        else:
            ids = self._best_available(ranking, top)
        reasons = Reasons(ranking)
        response = pb.FindExpertsResponse(
            experts=reasons.candidates(ids[:top]), aspects=[aspect.name for aspect in ranking.aspects]
        )
        reasons.name(response.experts)
        if not ids:
            response.note = NOBODY_LEFT if ranking.match.is_found else NO_MATCH
        return response

    def get_expert(self, request: pb.GetExpertRequest) -> pb.GetExpertResponse:
        self._require([request.id])
        return pb.GetExpertResponse(**evidence.expert(self.database, request.id, limit=20) or {})

    def find_people(self, request: pb.FindPeopleRequest) -> pb.FindPeopleResponse:
        raise ConveneError("FindPeople is not available yet.")

    def score_team(self, request: pb.ScoreTeamRequest) -> pb.ScoreTeamResponse:
        raise ConveneError("ScoreTeam is not available yet.")

    def replace_member(self, request: pb.ReplaceMemberRequest) -> pb.ReplaceMemberResponse:
        raise ConveneError("ReplaceMember is not available yet.")

    def explain(self, request: pb.ExplainRequest) -> pb.ExplainResponse:
        raise ConveneError("Explain is not available yet.")

    def check_conflicts(self, request: pb.CheckConflictsRequest) -> pb.CheckConflictsResponse:
        raise ConveneError("CheckConflicts is not available yet.")

    def assign_panels(self, request: pb.AssignPanelsRequest) -> pb.AssignPanelsResponse:
        raise ConveneError("AssignPanels is not available yet.")

    def shortlist(self, request: pb.FormTeamRequest, top: int) -> Shortlisting:
        ranking = self._rank(request)
        teams = self._teams(ranking, request)
        ids = self._best_available(ranking, top, request.exclude)
        scores = dict(zip(ids, ranking.scores(ids).tolist(), strict=True))
        if not teams:
            return Shortlisting(scores, [])
        _, coverage, collaboration = teams.objective.measures(teams.members[0])
        return Shortlisting(scores, _by_score(ranking, teams.ids(teams.members[0])), coverage, collaboration)

    def _rank(self, request: pb.FormTeamRequest | pb.FindExpertsRequest) -> Ranking:
        task = limits.task_of(request.task, request.skills)
        ranker = self.library.ranker()
        if not len(ranker.corpus):
            raise ConveneError("The network is empty. Load records with `convene ingest PATH`, or try `convene demo`.")
        return Ranking(self.database, ranker, task, request.generator)

    def _require(self, ids: Sequence[str]) -> None:
        limits.check("The number of people named", len(ids), limits.PEOPLE_NAMED)
        if ids and (unknown := set(ids) - connectivity.availability(self.database, list(ids)).keys()):
            raise NotFoundError(f"No expert has the id {min(unknown)[:200]!r}. `convene experts` shows ids.")

    def _available(self, ids: Sequence[str], exclude: Collection[str]) -> list[str]:
        available, excluded = connectivity.availability(self.database, ids), set(exclude)
        return [id for id in ids if available.get(id) and id not in excluded]

    def _best_available(self, ranking: Ranking, count: int, exclude: Collection[str] = ()) -> list[str]:
        """Widens the search until enough people are left."""
        width = count
        while True:
            candidates = ranking.candidates(width)
            ids = self._available(candidates, exclude)
            if len(ids) >= count or len(candidates) < width:
                return _by_score(ranking, ids)[:count]
            width = 4 * len(candidates)

    def _teams(self, ranking: Ranking, request: pb.FormTeamRequest) -> Teams | None:
        count = limits.check("teams", request.teams, limits.TEAMS) or 3
        size = limits.check("size", request.size, limits.TEAM_SIZE)
        include = list(dict.fromkeys(request.include))
        self._require([*include, *request.exclude])
        if both := set(include) & set(request.exclude):
            raise InvalidInputError(f"{min(both)!r} is both included and excluded. Drop one of the two.")
        if len(include) > (size or limits.TEAM_SIZE):
            raise InvalidInputError(f"{len(include)} people are included, more than the size. Raise it or drop some.")
        if not ranking.match.is_found:
            return None

        specialists = self._available(ranking.specialists(SPECIALISTS_AN_ASPECT), request.exclude)
        ranking.scores([*ranking.candidates(), *specialists, *include])  # All in one pass of the reranker.
        leaders = self._best_available(ranking, SHORTLIST + size, request.exclude)
        ids = list(dict.fromkeys([*include, *leaders, *specialists]))
        if not ids:
            return None
        if size > len(ids):
            raise InvalidInputError(f"Only {len(ids)} available people match the request. Ask for a smaller team.")

        scores, neighbourhood = ranking.scores(ids), Neighbourhood(self.database, ids)
        # Each topic of a brief request was put there on purpose, unlike those that an abstract mentions.
        is_brief = len(ranking.match.task.text.split()) <= BRIEF_TASK_WORDS
        weights = Measures(relevance=1, coverage=2 if request.skills or is_brief else 0.3, collaboration=0.25)
        objective = Objective(scores / max(scores.max(), 1e-9), ranking.depths(ids), neighbourhood.closeness(), weights)
        size = size or min(max(likeliest_size(scores, ranking.match.usual_size), len(include) + 1), len(ids))
        written = ranking.written_teams(count, size, include, request.exclude) if count > 1 or request.generator else []
        seeds = [[neighbourhood.number[id] for id in team if id in neighbourhood.number] for team in written]
        return Teams(assemble(objective, size, range(len(include)), count, seeds), objective, neighbourhood)


def _by_score(ranking: Ranking, ids: Sequence[str]) -> list[str]:
    ids = list(dict.fromkeys(ids))
    return [ids[place] for place in np.argsort(-ranking.scores(ids), kind="stable")]
