"""The requests that Convene answers. gRPC, the command line and the evaluator all come through here."""

from contextlib import suppress
from copy import copy
from typing import NamedTuple, Self

from convene.errors import InvalidInputError
from convene.v1 import convene_pb2 as pb
from graph import connectivity, evidence
from graph.changed import NetworkChangedError
from ml.ranker import Ranker
from server import limits
from server.library import Library
from server.retrying import retried
from server.teams import conflicts, impasse, naming, reviewing
from server.teams.brief import NO_MATCH, Brief
from server.teams.details import complete, past_teams
from server.teams.forming import form
from server.teams.panels import Assignment
from server.teams.reasons import Reasons
from server.teams.shortlist import best_eligible

NOBODY_LEFT = "Everyone who matches the request is ruled out by its constraints."


class Shortlisting(NamedTuple):
    """An answer without its evidence, for work in bulk."""

    experts: dict[str, float]
    team: list[str]


class Pipeline:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.database = library.database
        self.ranker = library.ranker
        """The newest on disk, which a request may have to open."""

    def keeping(self, ranker: Ranker) -> Self:
        """A pipeline that answers from this index and these models, whatever is published later."""
        kept = copy(self)
        kept.ranker = lambda: ranker
        return kept

    def _brief(self, request: pb.FormTeamRequest) -> Brief:
        return Brief(self.database, self.ranker(), request)

    @retried
    def form_team(self, request: pb.FormTeamRequest) -> pb.FormTeamResponse:
        brief = self._brief(request)
        response = pb.FormTeamResponse(aspects=[aspect.name for aspect in brief.ranking.aspects])
        if not brief.ranking.match.is_found:
            response.note = NO_MATCH
            return response
        shortlist, teams, blocked = form(brief, request.teams or 3)
        if blocked:
            return pb.FormTeamResponse(aspects=response.aspects, note=impasse.note(blocked), impasse=blocked)
        response.teams.extend(map(shortlist.describe, teams))
        members, past = [member for team in response.teams for member in team.members], Reasons(brief).past()
        response.past_teams.extend(past_teams(past, complete(self.database, members, past)))
        response.note = shortlist.caution(response.teams[0].members)
        return response

    @retried
    def find_experts(self, request: pb.FindExpertsRequest) -> pb.FindExpertsResponse:
        top = limits.check("top", request.top, limits.EXPERTS) or len(request.among) or 10
        shared = ("task", "skills", "generator", "constraints", "spread", "exclude")
        brief = self._brief(pb.FormTeamRequest(**{field: getattr(request, field) for field in shared}))
        response = pb.FindExpertsResponse(aspects=[aspect.name for aspect in brief.ranking.aspects])
        if request.among:
            response.experts.extend(_described(brief, brief.by_score(brief.resolve(request.among))[:top]))
        else:
            response.experts.extend(_best_experts(brief, top))
        if not response.experts:
            response.note = NOBODY_LEFT if brief.ranking.match.is_found else NO_MATCH
        return response

    @retried
    def get_expert(self, request: pb.GetExpertRequest) -> pb.GetExpertResponse:
        (id,) = naming.people(self.database, [request.id])
        return pb.GetExpertResponse(**evidence.expert(self.database, id, limit=20) or {})

    @retried
    def find_people(self, request: pb.FindPeopleRequest) -> pb.FindPeopleResponse:
        found = naming.find(self.database, request.query)
        return pb.FindPeopleResponse(people=[one.person for one in found[: limits.NAMESAKES]])

    @retried
    def score_team(self, request: pb.ScoreTeamRequest) -> pb.ScoreTeamResponse:
        return reviewing.score(self._brief(request.brief), request.members)

    @retried
    def replace_member(self, request: pb.ReplaceMemberRequest) -> pb.ReplaceMemberResponse:
        top = limits.check("top", request.top, limits.SUBSTITUTES) or 5
        return reviewing.replace(self._brief(request.brief), request.members, request.leaving, top)

    @retried
    def explain(self, request: pb.ExplainRequest) -> pb.ExplainResponse:
        people, asked = list(naming.people(self.database, request.people)), request.brief
        has_task = bool(asked.task.strip() or asked.skills or asked.constraints.required_skills)
        if not 2 - has_task <= len(people) <= 2:
            raise InvalidInputError("Name two different people, or give a task and one or two people.")
        response = pb.ExplainResponse()
        if has_task:
            response = reviewing.explain(self._brief(asked), people, request.members)
        if len(people) == 2:
            response.path.extend(conflicts.link(**row) for row in connectivity.path(self.database, *people))
            if not response.path:
                apart = f"No chain of at most {connectivity.LONGEST_PATH} joint works connects the two."
                response.note = f"{response.note} {apart}".strip()
        return response

    @retried
    def check_conflicts(self, request: pb.CheckConflictsRequest) -> pb.CheckConflictsResponse:
        return conflicts.check(self.database, request)

    @retried
    def assign_panels(self, request: pb.AssignPanelsRequest) -> pb.AssignPanelsResponse:
        return Assignment(self.database, self.ranker(), request).response()

    def shortlist(self, request: pb.FormTeamRequest, top: int) -> Shortlisting:
        brief = self._brief(request)
        if not brief.ranking.match.is_found:
            return Shortlisting({}, [])
        teams = form(brief, 1).teams
        ids = best_eligible(brief, top)
        scores = dict(zip(ids, brief.scores(ids).tolist(), strict=True))
        return Shortlisting(scores, brief.by_score(teams[0]) if teams else [])


def _best_experts(brief: Brief, top: int) -> list[pb.Candidate]:
    """Most often the best are all eligible, and the query for their details is enough to show it."""
    if not brief.is_filtered:
        with suppress(NetworkChangedError):
            experts = Reasons(brief).candidates(brief.leaders(top))
            if all(expert.is_available for expert in complete(brief.database, experts).experts.values()):
                return experts
    return _described(brief, best_eligible(brief, top))


def _described(brief: Brief, ids: list[str]) -> list[pb.Candidate]:
    complete(brief.database, experts := Reasons(brief).candidates(ids))
    return experts
