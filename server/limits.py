"""What a request may hold."""

from collections.abc import Sequence

from convene.errors import InvalidInputError
from ml.generator import Task

TASK_CHARACTERS = 50_000
SKILLS = 50
SKILL_CHARACTERS = 200
TEAM_SIZE = 50
TEAMS = 10
EXPERTS = 1000
PEOPLE_NAMED = 10_000


def check(what: str, amount: int, limit: int) -> int:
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
