"""`convene ingest` and `convene drop`: put records into the network, and take a source out."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.output import AsJson, print_json
from cli.summaries import in_all, in_brief, print_causes
from convene.errors import ConveneError, InvalidInputError
from convene.settings import Settings

if TYPE_CHECKING:
    from etl.runs import Run
    from graph.database import Database

app = typer.Typer()


def _openalex(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Download from OpenAlex")


@app.command()
def ingest(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files, folders or archives, in any known format.")] = None,
    source: Annotated[str, typer.Option(metavar="NAME", help="Name the source, for `convene refresh` to reread.")] = "",
    snapshot: Annotated[bool, typer.Option("--snapshot", help="Also remove what the source no longer holds.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm an unusually large removal.")] = False,
    column: Annotated[list[str] | None, typer.Option(metavar="FIELD=HEADER", help="Map a table's column.")] = None,
    institution: Annotated[str, _openalex("An institution's works.", "NAME|ROR|ID")] = "",
    author: Annotated[str, _openalex("An author's works.", "NAME|ORCID|ID")] = "",
    topic: Annotated[str, _openalex("Works on a topic.", "NAME|ID")] = "",
    search: Annotated[str, _openalex("Works that match a search.", "TEXT")] = "",
    since: Annotated[int | None, _openalex("Only from this year on.", "YEAR")] = None,
    as_json: AsJson = False,
) -> None:
    """Add or update papers, projects and people."""
    from etl import runs, sources
    from etl.network.model import UNNAMED_SOURCE
    from etl.openalex import Query
    from graph.database import Database
    from server.indexing import Index

    if missing := next((path for path in paths or () if not path.exists()), None):
        raise InvalidInputError(f"There is no file or folder {missing}. Check the path.")
    given = sources.Source([sources.Files(str(path.absolute()), _mapping(column)) for path in paths or ()], snapshot)
    if (query := Query(institution, author, topic, search, since)) != Query():
        from etl.openalex.client import OpenAlex

        query = OpenAlex.from_environment().resolved(query)
        given.inputs.append(sources.Download(query))
        source = source or "-".join(
            ["openalex", *f"{query.institution} {query.author} {query.topic} {query.search}".split()]
        )
    if not given.inputs:
        raise InvalidInputError("Name a file or a folder, or an --institution, --author, --topic or --search.")
    if not source.isprintable():
        raise InvalidInputError("A source's name must be printable text.")
    if snapshot and not source:
        raise InvalidInputError("--snapshot removes what one source no longer holds. Name it with --source NAME.")

    settings, name = Settings.from_environment(), source or UNNAMED_SOURCE
    with Database(settings) as database:  # Not yet started, since a first load begins with the importer.
        add = partial(sources.add, database, settings, name, given, yes, Index(settings).follow)
        run = runs.recorded(settings, "ingest", name, add)
        _finish(database, settings, run, as_json)


@app.command()
def drop(
    source: Annotated[str, typer.Argument(help="Its name, as `convene status` shows it.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove a source, and what only that source holds."""
    from etl import runs, sources
    from graph.database import connect

    if not yes:
        raise InvalidInputError(f"This removes every record of {source!r} from the network. Add --yes to go on.")
    settings = Settings.from_environment()
    with connect(settings) as database:
        run = runs.recorded(settings, "drop", source, lambda: sources.drop(database, settings, source))
        _finish(database, settings, run, as_json)


def _mapping(columns: list[str] | None) -> dict[str, str]:
    if wrong := next((column for column in columns or () if "=" not in column), None):
        raise InvalidInputError(f"--column takes FIELD=HEADER, such as title='Project name', and not {wrong!r}.")
    return dict(column.split("=", 1) for column in columns or ())


def _finish(database: "Database", settings: Settings, run: "Run", as_json: bool) -> None:
    import msgspec

    from graph.status import counts
    from server.library import sync

    if not (summary := run.summary):
        raise ConveneError(run.error)
    sync(database, settings)
    totals = counts(database)
    if as_json:
        print_json(msgspec.to_builtins(summary) | totals)
    else:
        print(f"Records: {in_brief(run)}.")
        print_causes(summary)
        print(f"The network holds {in_all(totals)}.")
        if totals["likely_duplicates"]:
            print("Some people may be in it twice. `convene person review` lists them.")
    if summary.unreadable and not (summary.added or summary.updated or summary.unchanged or summary.duplicates):
        raise InvalidInputError("No record could be loaded. Mend the faults listed, or map columns with --column.")
