from dataclasses import replace
from typing import Annotated

import typer

from cli.answering import open_pipeline
from cli.output import AsJson, print_message
from convene.settings import Settings

app = typer.Typer()


@app.command()
def demo(
    quick: Annotated[bool, typer.Option("--quick", help="Skip PTF and RAG, and their downloads.")] = False,
    as_json: AsJson = False,
) -> None:
    """Load a fictional institute, train the models on it, and propose a team."""
    from cli.render import show_teams
    from convene.progress import console
    from convene.v1.convene_pb2 import FormTeamRequest
    from etl.demo import TASK, records
    from etl.ingest import DEMO_SOURCE, ingest
    from graph.database import connect
    from graph.status import records_by_source
    from server.training import choose_recipe, train

    settings = Settings.from_environment()
    with connect(settings) as database:
        if records_by_source(database).keys() - {DEMO_SOURCE}:
            settings = replace(settings, home=settings.home / "demo", neo4j_uri=None)
            console.print(f"Your network is left alone: the demo runs in CONVENE_HOME={settings.home}")
    with open_pipeline(settings) as pipeline:
        library = pipeline.library
        ingest(pipeline.database, settings, records(), DEMO_SOURCE)
        library.sync()
        manifest = library.manifest(library.corpus())
        if not manifest or not (manifest.t5 or quick):
            train(library, choose_recipe(quick), force=True)
        response = pipeline.form_team(FormTeamRequest(task=TASK, teams=2))
    if as_json:
        print_message(response)
    else:
        print(f"The Examplia Institute and its people are fictional.\n\nTask: {TASK}\n")
        show_teams(response)
        print('\nAsk your own with `convene team "..."`, and stop the database with `convene db stop`.')
