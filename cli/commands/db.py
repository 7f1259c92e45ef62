"""`convene db`: the managed Neo4j, and backups."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import AsJson, print_json
from cli.summaries import in_all
from convene.errors import ConveneError
from convene.settings import Settings

if TYPE_CHECKING:
    from graph.managed.server import ManagedServer, State

app = typer.Typer()
db = typer.Typer(help="Look after this home's Neo4j, and back up its network.", no_args_is_help=True)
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


@db.command()
def backup(file: Path, as_json: AsJson = False) -> None:
    """Save the records, corrections, erasures, labels, sources and models in one file. Requests go on meanwhile."""
    from etl.backup import save
    from graph.database import connect
    from ml.checksums import is_whole

    settings = Settings.from_environment()
    with connect(settings) as database:
        header = save(database, settings, file, is_whole)
    size, has_models = file.stat().st_size, any(name.startswith("models/") for name in header.files)
    if as_json:
        print_json({"file": file, "records": header.records, "models": has_models, "bytes": size})
    else:
        models = "the models" if has_models else "no models"
        print(f"Saved {header.records:,} records and {models} in {file} ({size / 1e6:,.1f} MB).")


@db.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Give up the network that is here.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring back a backup, whole. If it is interrupted, run it again."""
    from etl import backup
    from graph.database import connect
    from graph.status import counts
    from server.library import sync

    settings = Settings.from_environment()
    with backup.opened(file) as archive, connect(settings) as database:
        erased_since = backup.restore(database, settings, archive, replace)
        sync(database, settings)
        totals, made = counts(database), archive.header.made
    if as_json:
        print_json({"made": made.isoformat(), "erased_since": erased_since, **totals})
        return
    print(f"Restored the backup of {made:%Y-%m-%d %H:%M} UTC. The network holds {in_all(totals)}.")
    if erased_since:
        print(f"People whom you erased since then stay erased. Records that named them: {erased_since:,}.")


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
