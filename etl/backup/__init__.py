"""Saves a network to a file, and brings it back. See docs/recovery.md.

The graph is a function of its entries and the user's decisions, so a backup holds those, and a restore derives the
graph as any load does: whole or not at all, on any Neo4j.
"""

from collections.abc import Callable, Iterator
from itertools import starmap, zip_longest
from operator import eq
from pathlib import Path

from msgspec.structs import asdict, replace

from convene.errors import ConveneError, UnavailableError
from convene.progress import progress
from convene.settings import Settings
from convene.shelf import Shelf
from etl.backup import archive
from etl.backup.archive import Archive, Decisions, Header, opened
from etl.corrections import drop_corrections
from etl.network import changing, papers
from etl.network.erasure import Erased
from etl.network.model import Corrections, Entry
from etl.network.people import pins_of
from etl.network.storage import stored_entries
from etl.network.workspace import Workspace
from etl.sources import Source
from graph import bulk, dossiers, works
from graph.database import Database

__all__ = ["opened", "restore", "save"]

SHELVES = ("readings", "models")
"""What takes long to make again. The models come last, so a home that has them has the rest."""


def save(database: Database, settings: Settings, path: Path, is_whole: Callable[[Path], bool]) -> Header:
    """Leaves out models that are not whole, which must not keep the records from being saved."""
    with changing(database, settings) as workspace:  # Keeps changes out, and finishes one that was interrupted.
        if _is_empty(workspace):
            raise ConveneError(f"The network in {settings.home} is empty, so nothing was saved. Check CONVENE_HOME.")
        shelves = [shelf for shelf in _shelves(settings) if _holds(shelf, is_whole)]
        return archive.write(path, _stored_entries(database), _decisions(workspace), shelves)


def restore(database: Database, settings: Settings, backup: Archive, may_replace: bool) -> int:
    """Returns the number of records that name someone whom this network has erased since."""
    erased_since, shelves = 0, _shelves(settings)
    with changing(database, settings) as workspace:
        if _equals(workspace, backup):  # As after a restore that was killed before it came to the models.
            if shelves[-1].current() and not may_replace:
                return 0
        elif may_replace or _is_empty(workspace):
            erased_since = _replace_network(workspace, backup.entries, backup.header.decisions)
        else:
            raise ConveneError(
                f"{settings.home} already has a network, and nothing was changed. "
                "Restore into another CONVENE_HOME, or add --replace to put the backup in its place."
            )
    for shelf in shelves:
        backup.unpack(shelf)
    return erased_since


def _shelves(settings: Settings) -> list[Shelf]:
    return [Shelf(settings.home / name) for name in SHELVES]


def _holds(shelf: Shelf, is_whole: Callable[[Path], bool]) -> bool:
    with shelf.lock():
        return (folder := shelf.current()) is not None and is_whole(folder)


def _decisions(workspace: Workspace) -> Decisions:
    """The workspace's own pages, so that a change to them is written."""
    page = workspace.ledger.page
    return Decisions(workspace.after.corrections, page("sources", dict[str, Source]), page("unreadable", dict))


def _is_empty(workspace: Workspace) -> bool:
    return not workspace.catalogue.cards and _decisions(workspace) == Decisions()


def _equals(workspace: Workspace, backup: Archive) -> bool:
    stored = _stored_entries(workspace.database)
    return _decisions(workspace) == backup.header.decisions and all(starmap(eq, zip_longest(stored, backup.entries)))


def _stored_entries(database: Database) -> Iterator[Entry]:
    revision, ids = works.revision(database), dossiers.ids(database)
    with progress("Reading the network", len(ids)) as advance:
        for _, group in stored_entries(database, ids):
            yield from group
            advance(1)
    if works.revision(database) != revision:
        raise UnavailableError("Another machine changed this network meanwhile. Run the command again.")


def _replace_network(workspace: Workspace, entries: list[Entry], decisions: Decisions) -> int:
    own = replace(workspace.after.corrections)
    workspace.wants_new_store = not _is_empty(workspace) and bulk.holds_only_ours(workspace.database)
    if workspace.wants_new_store:
        workspace.start_over()
    workspace.open_all()
    workspace.corrected |= {id for work in workspace.before.works.values() for id in work.experts}
    _adopt(_decisions(workspace), decisions)
    papers.regroup(workspace, {entry.key: entry for entry in entries})
    return _keep_erased(workspace, entries, own)


def _adopt(pages: Decisions, saved: Decisions) -> None:
    for field, value in asdict(saved.corrections).items():
        setattr(pages.corrections, field, value)
    pages.sources.clear()
    pages.sources.update(saved.sources)
    pages.unreadable.clear()
    pages.unreadable.update(saved.unreadable)


def _keep_erased(workspace: Workspace, entries: list[Entry], own: Corrections) -> int:
    """An older backup must not bring back someone who was erased since. Another salt means another network."""
    corrections = workspace.after.corrections
    if corrections.salt not in ("", own.salt) or set(own.erased) <= set(corrections.erased):
        return 0
    corrections.salt, corrections.erased = own.salt, sorted({*own.erased, *corrections.erased})
    erased, named = Erased(corrections), _named_people(workspace)
    items = [erased.removed_from(entry.item) for entry in entries]
    left = [replace(entry, item=item) for entry, item in zip(entries, items, strict=True) if item]
    papers.regroup(workspace, {entry.key: entry for entry in left})
    for id in named - _named_people(workspace):
        drop_corrections(workspace, id)
    return sum(item is not entry.item for entry, item in zip(entries, items, strict=True))


def _named_people(workspace: Workspace) -> set[str]:
    """All whom a correction can concern."""
    pins = workspace.after.corrections.pins
    return {
        pin or author.id
        for work in workspace.after.works.values()
        for author, pin in zip(work.authors, pins_of(work, pins), strict=True)
    }
