import typer

from cli.output import AsJson, print_json
from convene.settings import Settings

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what the network holds."""
    from graph.database import connect
    from graph.status import counts

    with connect(Settings.from_environment()) as database:
        print_json(counts(database))
