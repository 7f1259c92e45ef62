from pathlib import Path

import typer

from cli.output import AsJson, print_json
from convene.settings import Settings

app = typer.Typer()


@app.command()
def ingest(paths: list[Path], source: str = "files", snapshot: bool = False, as_json: AsJson = False) -> None:
    """Add or update records."""
    import msgspec

    from etl.ingest import ingest
    from etl.readers import read
    from graph.database import connect
    from server.library import sync

    settings = Settings.from_environment()
    with connect(settings) as database:
        summary = ingest(database, settings, (item for path in paths for item in read(path)), source, snapshot)
        sync(database, settings)
    print_json(msgspec.to_builtins(summary))
