"""What a request may hold."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from convene.errors import InvalidInputError
from convene.v1 import convene_pb2 as pb
from ml.generator import Task

TASK_CHARACTERS = 50_000
SKILLS = 50
SKILL_CHARACTERS = 200
TEAM_SIZE = 50
TEAMS = 10
EXPERTS = 1000
PEOPLE_NAMED = 10_000
NAME_CHARACTERS = 500
NAMESAKES = 50
ORGANIZATIONS_NAMED = 500
SUBSTITUTES = 50
MONTHS = 1200
YEAR = 3000
WEIGHT = 1000
PROPOSALS = 5000
APPLICANTS = 500


Number = TypeVar("Number", int, float)


def check(what: str, amount: Number, limit: int) -> Number:
    if not 0 <= amount <= limit:
        raise InvalidInputError(f"{what} is {amount:,}, and must be between 0 and {limit:,}.")
    return amount


def task_of(text: str, skills: Sequence[str]) -> Task:
    check("The length of the task", len(text), TASK_CHARACTERS)
    check("The number of skills", len(skills), SKILLS)
    check("The length of a skill", max(map(len, skills), default=0), SKILL_CHARACTERS)
    task = Task(text.strip(), tuple(skill.strip() for skill in skills if skill.strip()))
    if not task.wording:
        raise InvalidInputError("The request is empty. Describe the task, or name at least one skill.")
    return task


def check_team_request(request: pb.FormTeamRequest) -> None:
    constraints = request.constraints
    check("teams", request.teams, TEAMS)
    check("size", request.size, TEAM_SIZE)
    if 0 < check("max_size", request.max_size, TEAM_SIZE) < request.size:
        raise InvalidInputError(f"The size runs from {request.size} to {request.max_size}. Give the smaller first.")
    check("The number of people included", len(request.include), TEAM_SIZE)
    check("spread", request.spread, 1)
    check("active_since", constraints.active_since, YEAR)
    for field in ("max_per_organization", "min_organizations", "min_senior", "min_early_career"):
        check(field, getattr(constraints, field), TEAM_SIZE)
    named = len(constraints.organizations) + len(constraints.exclude_organizations)
    check("The number of organizations named", named, ORGANIZATIONS_NAMED)
    if request.purpose not in pb.Purpose.values():
        raise InvalidInputError(f"There is no purpose {request.purpose}. Choose a project, a panel or a bridge.")
    weights = [check(f"The weight of {field.name}", weight, WEIGHT) for field, weight in request.weights.ListFields()]
    if weights == [0, 0, 0]:
        raise InvalidInputError("Every weight is 0. Raise at least one.")


def check_panels_request(request: pb.AssignPanelsRequest) -> None:
    if not check("The number of proposals", len(request.proposals), PROPOSALS):
        raise InvalidInputError("There are no proposals. Give at least one.")
    check("The number of reviewers", len(request.reviewers), PEOPLE_NAMED)
    for load in (request.max_load, *(reviewer.max_load for reviewer in request.reviewers)):
        check("max_load", load, PROPOSALS)
    for size in (request.size, *(proposal.size for proposal in request.proposals)):
        check("size", size, TEAM_SIZE)
    for proposal in request.proposals:
        named = len(proposal.applicants) + len(proposal.organizations)
        check(f"The number of applicants and organizations of proposal {proposal.id}", named, APPLICANTS)
    id, count = Counter(proposal.id for proposal in request.proposals).most_common(1)[0]
    if count > 1:
        raise InvalidInputError(f"{count} proposals have the id {id[:200]!r}. Give each its own.")
