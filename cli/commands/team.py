from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.asking import ask
from cli.options import Texts, number, people, takes
from cli.output import AsJson

if TYPE_CHECKING:
    from convene.v1.convene_pb2 import Constraints, FormTeamRequest

app = typer.Typer()

Members = Annotated[list[str], people("--member", "One of the team.")]


@app.command()
@takes(brief=options.brief)
def team(
    brief: "FormTeamRequest",
    teams: Annotated[int, number("How many distinct teams to propose.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Propose teams for a task, with the reasons for each member."""
    brief.teams = teams
    ask(lambda service: service.form_team(brief), as_json)


@app.command()
@takes(constraints=options.eligibility)
def experts(
    *,
    text: options.TaskText = "",
    skills: options.Skills = None,
    top: Annotated[int | None, number("How many to list. Ten by default.")] = None,
    among: Annotated[Texts, people("--among", "Score just these people.")] = None,
    exclude: options.Excluded = None,
    spread: options.Spread = 0,
    generator: options.GeneratorName = "",
    constraints: "Constraints",
    as_json: AsJson = False,
) -> None:
    """Rank people by their fit to a task."""
    from convene.v1.convene_pb2 import FindExpertsRequest

    request = FindExpertsRequest(
        task=text,
        skills=skills,
        top=top or 0,
        among=among,
        exclude=exclude,
        spread=spread,
        generator=generator,
        constraints=constraints,
    )
    ask(lambda service: service.find_experts(request), as_json)


@app.command()
@takes(brief=options.brief)
def score(brief: "FormTeamRequest", members: Members, as_json: AsJson = False) -> None:
    """Measure a team of your own, and list the constraints that it breaks."""
    from convene.v1.convene_pb2 import ScoreTeamRequest

    ask(lambda service: service.score_team(ScoreTeamRequest(brief=brief, members=members)), as_json)


@app.command()
@takes(brief=options.brief)
def replace(
    brief: "FormTeamRequest",
    members: Members,
    leaving: Annotated[str, typer.Option(metavar="PERSON", help="The member who leaves.")],
    top: Annotated[int, number("How many substitutes to list.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Rank substitutes for one member, with what each gains and loses."""
    from convene.v1.convene_pb2 import ReplaceMemberRequest

    request = ReplaceMemberRequest(brief=brief, members=members, leaving=leaving, top=top)
    ask(lambda service: service.replace_member(request), as_json)


@app.command()
@takes(brief=options.brief)
def explain(
    brief: "FormTeamRequest",
    persons: Annotated[list[str], people("--person", "Whom to explain. Two also show how they are connected.")],
    members: Annotated[Texts, people("--member", "One of your own team, in place of the best one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say why a person is or is not on a task's team, or how two people are connected."""
    from convene.v1.convene_pb2 import ExplainRequest

    ask(lambda service: service.explain(ExplainRequest(brief=brief, people=persons, members=members)), as_json)


@app.command("people")
def find_people(
    query: Annotated[str, typer.Argument(metavar="NAME", help="A name, a family name, an ORCID or an id.")],
    as_json: AsJson = False,
) -> None:
    """List everyone whom a name may mean, with their ids."""
    from convene.v1.convene_pb2 import FindPeopleRequest

    ask(lambda service: service.find_people(FindPeopleRequest(query=query)), as_json)
