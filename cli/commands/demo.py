from dataclasses import replace

import typer

from cli.answering import open_pipeline
from cli.output import AsJson, print_message
from convene.settings import Settings

app = typer.Typer()


@app.command()
def demo(as_json: AsJson = False) -> None:
    """Load a fictional institute and propose a team. It has a home of its own, apart from your network."""
    from cli.render import show_teams
    from convene.progress import console
    from convene.v1.convene_pb2 import FormTeamRequest
    from etl.demo import TASK, records
    from etl.ingest import ingest

    own = Settings.from_environment()
    settings = replace(own, home=own.home / "demo", neo4j_uri=None)
    with open_pipeline(settings) as pipeline:
        ingest(pipeline.database, settings, records(), source="demo")
        pipeline.library.sync()
        response = pipeline.form_team(FormTeamRequest(task=TASK, teams=2))
    console.print(f"Task: {TASK}\n")
    print_message(response) if as_json else show_teams(response)
