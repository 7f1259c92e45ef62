"""`convene person`: look at people, and correct them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import AsJson, print_json
from convene.errors import InvalidInputError
from convene.settings import Settings

if TYPE_CHECKING:
    from graph.database import Database

app = typer.Typer()
person = typer.Typer(help="Look at people, and correct them. Corrections outlast every refresh.", no_args_is_help=True)
app.add_typer(person, name="person")

Id = Annotated[str, typer.Argument(help="An expert's id.")]


@person.command()
def show(id: Id, as_json: AsJson = False) -> None:
    """Show a person with all their papers. Give a name to find the id."""
    from graph.database import connect

    with connect(Settings.from_environment()) as database:
        _show(database, id, as_json)


@person.command()
def review(top: Annotated[int, typer.Option(min=1, max=1_000_000)] = 50, as_json: AsJson = False) -> None:
    """List pairs of experts who may be one person, the likeliest first."""
    from graph.database import connect
    from graph.people import likely_duplicates

    with connect(Settings.from_environment()) as database:
        pairs = likely_duplicates(database, top)
    if as_json:
        print_json({"pairs": pairs})
        return
    for pair in pairs:
        for side in ("first", "second"):
            print("{id}  {name}, papers: {papers}".format_map(pair[side]))
        print("  {reason}, shared co-authors: {shared_coauthors}\n".format_map(pair))
    print(
        "Settle a pair with `person merge A B` or `person split A --from B`."
        if pairs
        else "There is nothing to review."
    )


@person.command()
def edit(
    id: Id,
    name: str | None = None,
    orcid: str | None = None,
    org: Annotated[list[str] | None, typer.Option(help="Replaces the organizations. Repeatable.")] = None,
    skill: Annotated[list[str] | None, typer.Option(help="Replaces the stated skills. Repeatable.")] = None,
    biography: str | None = None,
    available: Annotated[bool | None, typer.Option("--available/--unavailable", help="May they be proposed?")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the earlier edits.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set what the sources lack or have wrong. An empty value clears a field."""
    from etl import corrections
    from etl.network.model import Edit

    changes = Edit(name, orcid, org, skill, biography, available)
    if changes == Edit() and not reset:
        raise InvalidInputError("Say what to change, such as --unavailable or --skill. See --help.")
    with _correcting() as (database, settings):
        corrections.edit(database, settings, id, changes, reset)
        _show(database, id, as_json)


@person.command()
def merge(
    keep: Annotated[str, typer.Argument(help="The id that remains.")],
    others: Annotated[list[str], typer.Argument(help="The same person's other ids.")],
    as_json: AsJson = False,
) -> None:
    """Make one person of several."""
    from etl import corrections

    with _correcting() as (database, settings):
        corrections.merge(database, settings, keep, others)
        _show(database, keep, as_json)


@person.command()
def split(
    id: Id,
    paper: Annotated[list[str] | None, typer.Option(help="A paper that is someone else's. Repeatable.")] = None,
    to: Annotated[str, typer.Option(metavar="ID", help="Whose those papers are. By default, a new expert's.")] = "",
    other: Annotated[str, typer.Option("--from", metavar="ID", help="Only say that this id is someone else.")] = "",
    as_json: AsJson = False,
) -> None:
    """Give some of a person's papers to a namesake, or confirm that two experts are two people."""
    from etl import corrections

    if bool(paper) == bool(other):
        raise InvalidInputError("Give either the other person's papers with --paper, or their id with --from.")
    with _correcting() as (database, settings):
        if paper:
            other = corrections.split(database, settings, id, paper, to)
        else:
            corrections.keep_apart(database, settings, id, other)
        _show(database, other, as_json)


@person.command()
def forget(
    id: Id, yes: Annotated[bool, typer.Option("--yes", help="Confirm.")] = False, as_json: AsJson = False
) -> None:
    """Erase a person from the graph, the index and the models, for good."""
    from etl import corrections
    from graph import bulk, people

    if not yes:
        raise InvalidInputError(f"Erasing {id} cannot be undone, and no refresh brings them back. Add --yes to go on.")
    with _correcting() as (database, settings):
        # If a killed erasure took them from the graph, `forget` still clears the home before it says so.
        alike = people.file_of(database, id)["likely_duplicates"] if people.exists(database, id) else []
        corrections.forget(database, settings, id)
        others, is_rebuilt = [other["id"] for other in alike], bulk.holds_only_ours(database)
    if as_json:
        print_json({"forgotten": id, "likely_duplicates": others, "store_rebuilt": is_rebuilt})
        return
    print(f"{id} is erased. Your own files and earlier backups still name them.")
    if not is_rebuilt:
        print("So may Neo4j's files, until `convene db backup` and `restore` move the network to a new database.")
    if others:
        print(f"These may be the same person, and remain: {', '.join(others)}")


@contextmanager
def _correcting() -> Iterator[tuple["Database", Settings]]:
    from graph.database import connect
    from server.library import sync

    settings = Settings.from_environment()
    with connect(settings) as database:
        try:
            yield database, settings
        finally:  # If an erasure was killed before it reached the index, running it again finishes the job.
            sync(database, settings)


def _show(database: "Database", id: str, as_json: bool) -> None:
    from graph.people import file_of

    found = file_of(database, id)
    if as_json:
        print_json(found)
        return
    print(f"{found['name']} ({id}){'' if found['available'] else ', unavailable'}")
    lines = {
        "ORCID": found["orcid"],
        "Organizations": "; ".join(found["organizations"]),
        "Biography": found["biography"],
        "Stated skills": ", ".join(found["skills"]),
        "Expertise": ", ".join(found["expertise"]),
        "May also be": "; ".join("{id} ({reason})".format_map(other) for other in found["likely_duplicates"]),
        "Papers": len(found["papers"]),
    }
    for label, value in lines.items():
        if value:
            print(f"{label}: {value}")
    for paper in found["papers"]:
        print(f"  {paper['year'] or '    '}  {paper['id']}  {paper['title'] or ''}")
