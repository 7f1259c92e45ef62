"""`convene db`: the managed Neo4j."""

from typing import TYPE_CHECKING

import typer

from cli.output import AsJson, print_json
from convene.errors import ConveneError
from convene.settings import Settings

if TYPE_CHECKING:
    from graph.managed.server import ManagedServer

app = typer.Typer()
db = typer.Typer(help="Look after this home's Neo4j.", no_args_is_help=True)
app.add_typer(db, name="db")


@db.command()
def start(as_json: AsJson = False) -> None:
    """Start Neo4j. Any command that needs it does so too."""
    from graph.database import connect

    server = _managed_server()
    connect(Settings.from_environment()).close()
    uri = server.start().uri
    if as_json:
        print_json({"uri": uri, "user": server.auth[0], "passwordFile": server.password_file})
    else:
        print(f"Neo4j is running at {uri}. The password of user {server.auth[0]} is in {server.password_file}")


@db.command()
def stop(as_json: AsJson = False) -> None:
    """Stop Neo4j. Its data stays."""
    stopped = _managed_server().stop()
    if as_json:
        print_json({"stopped": stopped})
    else:
        print("Neo4j has stopped." if stopped else "Neo4j was not running.")


def _managed_server() -> "ManagedServer":
    from graph.managed.server import ManagedServer

    settings = Settings.from_environment()
    if settings.neo4j_uri:
        raise ConveneError(
            "CONVENE_NEO4J_URI names a Neo4j that Convene does not manage. Unset it to use this command."
        )
    return ManagedServer(settings)
