"""Where a named source's records come from, so that a refresh can read them again."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from convene.errors import NotFoundError
from convene.settings import Settings
from convene.works import Follower
from etl.ingest import Summary, load
from etl.network import changing
from etl.network.ledger import Ledger
from etl.network.model import UNNAMED_SOURCE
from etl.openalex import Query
from etl.readers import Item, Line, read_lazily
from graph.database import Database


class Files(Struct, tag=True, omit_defaults=True):
    path: str
    columns: dict[str, str] = {}


class Download(Struct, tag=True):
    query: Query


class Source(Struct):
    inputs: list[Files | Download]
    snapshot: bool = False
    """The inputs hold all of the source, so what they no longer hold is removed."""


def registered(database: Database) -> dict[str, Source]:
    return _register(Ledger(database))


def add(
    database: Database,
    settings: Settings,
    name: str,
    source: Source,
    confirmed: bool = False,
    follower: Follower | None = None,
) -> Summary:
    """Loads the inputs. A snapshot's take the place of the source's earlier ones, and others are added to them."""
    with changing(database, settings, follower) as workspace:
        if name != UNNAMED_SOURCE and all(map(_can_be_read_again, source.inputs)):
            register = _register(workspace.ledger)
            earlier = Source([]) if source.snapshot else register.get(name, Source([]))
            others = [each for each in earlier.inputs if _place(each) not in map(_place, source.inputs)]
            register[name] = Source(others + source.inputs, source.snapshot or earlier.snapshot)
        return load(workspace, _items(source, settings), name, source.snapshot, confirmed)


def refresh(
    database: Database, settings: Settings, name: str, confirmed: bool = False, follower: Follower | None = None
) -> Summary:
    with changing(database, settings, follower) as workspace:
        if not (source := _register(workspace.ledger).get(name)):
            raise _unknown(name)
        return load(workspace, _items(source, settings), name, source.snapshot, confirmed)


def drop(database: Database, settings: Settings, name: str) -> Summary:
    with changing(database, settings) as workspace:
        if not _register(workspace.ledger).pop(name, None) and name not in workspace.catalogue.sources():
            raise _unknown(name)
        return load(workspace, [], name, snapshot=True, confirmed=True)


def downloads(settings: Settings) -> Path:
    return settings.home / "downloads"


def _items(source: Source, settings: Settings) -> Iterator[Item | Line]:
    for each in source.inputs:
        if isinstance(each, Files):
            yield from read_lazily(Path(each.path), each.columns)
        else:
            from etl.openalex.client import OpenAlex

            yield from OpenAlex.from_environment().works(each.query, downloads(settings))


def _register(ledger: Ledger) -> dict[str, Source]:
    return ledger.page("sources", dict[str, Source])


def _can_be_read_again(each: Files | Download) -> bool:
    """A pipe cannot."""
    return isinstance(each, Download) or Path(each.path).is_file() or Path(each.path).is_dir()


def _place(each: Files | Download) -> object:
    return each.path if isinstance(each, Files) else each.query


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(f"There is no source {name!r}. `convene status` lists the sources.")
