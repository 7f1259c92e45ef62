"""`convene db`: the managed Neo4j."""

from typing import TYPE_CHECKING

import typer

from cli.output import AsJson, print_json
from convene.errors import ConveneError
from convene.settings import Settings

if TYPE_CHECKING:
    from graph.managed.server import ManagedServer, State

app = typer.Typer()
db = typer.Typer(help="Look after this home's Neo4j.", no_args_is_help=True)
app.add_typer(db, name="db")


@db.command()
def start(as_json: AsJson = False) -> None:
    """Start Neo4j. Any command that needs it does so too."""
    _start(as_json)


@db.command()
def stop(as_json: AsJson = False) -> None:
    """Stop Neo4j. Its data stays."""
    stopped = _managed_server().stop()
    if as_json:
        print_json({"stopped": stopped})
    else:
        print("Neo4j has stopped." if stopped else "Neo4j was not running.")


@db.command()
def browse(as_json: AsJson = False) -> None:
    """Open Neo4j Browser on the graph, with ready queries. With --json, only say where it is."""
    import webbrowser

    state = _start(as_json)
    if not as_json:
        webbrowser.open(state.browser_url)


def _start(as_json: bool) -> "State":
    from graph.database import connect

    server = _managed_server()
    connect(Settings.from_environment()).close()
    state, user = server.start(), server.auth[0]
    if as_json:
        print_json({"uri": state.uri, "browser": state.browser_url, "user": user, "passwordFile": server.password_file})
    else:
        print(f"Neo4j:    {state.uri}\nBrowser:  {state.browser_url}")
        print(f"Log in as {user}, with the password in {server.password_file}")
    return state


def _managed_server() -> "ManagedServer":
    from graph.managed.server import ManagedServer

    settings = Settings.from_environment()
    if settings.neo4j_uri:
        raise ConveneError(
            "CONVENE_NEO4J_URI names a Neo4j that Convene does not manage. Unset it to use this command."
        )
    return ManagedServer(settings)
