from typing import Annotated

import typer

from cli.answering import open_pipeline
from cli.options import GeneratorName, Skills, TaskText
from cli.output import AsJson, print_message
from convene.settings import Settings

app = typer.Typer()


@app.command()
def team(
    text: TaskText = "",
    skills: Skills = None,
    size: Annotated[int | None, typer.Option(min=1, max=10_000, help="Members. By default Convene chooses.")] = None,
    teams: Annotated[int, typer.Option(min=1, max=10, help="How many distinct teams to propose.")] = 3,
    include: Annotated[list[str] | None, typer.Option(metavar="ID", help="Must be on the team. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="ID", help="Must not be. Repeatable.")] = None,
    generator: GeneratorName = "",
    as_json: AsJson = False,
) -> None:
    """Propose teams for a task, with the reasons for each member."""
    from convene.v1.convene_pb2 import FormTeamRequest

    request = FormTeamRequest(
        task=text, skills=skills, size=size or 0, teams=teams, include=include, exclude=exclude, generator=generator
    )
    with open_pipeline(Settings.from_environment()) as pipeline:
        response = pipeline.form_team(request)
    if as_json:
        print_message(response)
    else:
        from cli.render import show_teams

        show_teams(response)


@app.command()
def experts(
    text: TaskText = "",
    skills: Skills = None,
    top: Annotated[int | None, typer.Option(min=1, max=1000, help="How many to list. Ten by default.")] = None,
    among: Annotated[list[str] | None, typer.Option(metavar="ID", help="Score just these people. Repeatable.")] = None,
    generator: GeneratorName = "",
    as_json: AsJson = False,
) -> None:
    """Rank people by their fit to a task."""
    from convene.v1.convene_pb2 import FindExpertsRequest

    request = FindExpertsRequest(task=text, skills=skills, top=top or 0, among=among, generator=generator)
    with open_pipeline(Settings.from_environment()) as pipeline:
        response = pipeline.find_experts(request)
    if as_json:
        print_message(response)
    else:
        from cli.render import show_experts

        show_experts(response)
