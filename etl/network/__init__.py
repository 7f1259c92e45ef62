"""Derives the graph from what the sources say, and redoes only the part that a change reaches.

The graph is a function of the stored entries and corrections alone, so the order in which they came never shows.
"""

import gc
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from uuid import uuid4

from filelock import FileLock, Timeout

from convene.progress import console, progress
from convene.settings import Settings
from convene.works import Change, Follower
from etl.network import cards, papers, people, topics
from etl.network.catalogue import Catalogue
from etl.network.ledger import Ledger
from etl.network.projection import project
from etl.network.storage import stored_entries
from etl.network.workspace import Workspace
from graph import bulk, dossiers
from graph.database import Database
from graph.tables import LEDGER, Nowhere, Subgraph
from graph.writer import Writer

CATALOGUE_FILE, IMPORT_FOLDER = "catalogue", "import"


@contextmanager
def changing(database: Database, settings: Settings, follower: Follower | None = None) -> Iterator[Workspace]:
    """Yields a workspace to change entries and corrections in, and then writes what follows from them."""
    with _alone(settings), _without_garbage_collection(), Writer(database) as writer:
        shutil.rmtree(settings.home / IMPORT_FOLDER, ignore_errors=True)  # A killed load leaves it behind.
        ledger = Ledger(database)
        workspace = Workspace(database, ledger, _catalogue(database, ledger, settings))
        yield workspace
        if workspace.wants_new_store:
            workspace.start_over()
        settle(workspace)
        _write(workspace, writer, settings, follower)


def _write(workspace: Workspace, writer: Writer, settings: Settings, follower: Follower | None) -> None:
    database, ledger, is_first = workspace.database, workspace.ledger, not workspace.catalogue.cards
    if is_news := workspace.wants_new_store or workspace.before != workspace.after:
        workspace.catalogue.stamp = _stamp(ledger)["stamp"] = str(uuid4())
    is_large = len(workspace.after.works) >= bulk.MIN_PAPERS
    is_import = workspace.wants_new_store or (is_first and is_large and bulk.holds_nothing(database))
    before, after = Subgraph(), bulk.Import(settings.home / IMPORT_FOLDER) if is_import else Subgraph()
    change = Change(None if is_first else writer.revision, *project(workspace, before, after))
    before.nodes[LEDGER] = ledger.stored_rows()
    for name, row in ledger.rows().items():
        after.add_node(LEDGER, name, row)

    def write() -> str:
        return after.run(database) if isinstance(after, bulk.Import) else writer.apply(before, after)

    if not is_news:
        write()
        return
    with ThreadPool(1) as meanwhile:  # This process would only wait while Neo4j writes.
        filed = meanwhile.apply_async(_file, (workspace, settings))
        meanwhile.apply_async(workspace.clear)  # The follower needs the memory.
        followed = follower and meanwhile.apply_async(follower, (change,))
        try:
            revision = write()
        finally:
            filed.wait()  # The next change must not find it half done.
        filed.get()
        if followed:
            followed.get()(revision)


def settle(workspace: Workspace) -> None:
    """Decides who wrote each changed work, and what it is about."""
    people.update(workspace)
    workspace.open([work.id for work in workspace.changed_works()])
    topics.update(workspace)


def _catalogue(database: Database, ledger: Ledger, settings: Settings) -> Catalogue:
    """The home's own or, if the graph has changed without it, that of a first load which writes nothing."""
    stamp = _stamp(ledger).get("stamp", "")
    if stamp and (catalogue := Catalogue.load(settings.home / CATALOGUE_FILE, stamp)):
        return catalogue
    workspace = Workspace(database, ledger, Catalogue(stamp))
    ids = [] if database.is_new else dossiers.ids(database)
    with progress("Cataloguing the network", len(ids)) as advance:
        for id, group in stored_entries(database, ids):
            workspace.after.entries[id], workspace.after.works[id] = group, papers.work_of(id, group)
            advance(1)
    settle(workspace)
    project(workspace, Nowhere(), Nowhere())
    _file(workspace, settings)
    return workspace.catalogue


def _file(workspace: Workspace, settings: Settings) -> None:
    cards.update(workspace)
    workspace.catalogue.save(settings.home / CATALOGUE_FILE)


def _stamp(ledger: Ledger) -> dict[str, str]:
    return ledger.page("catalogue", dict[str, str])


@contextmanager
def _alone(settings: Settings) -> Iterator[None]:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(settings.home / "change.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        console.print("Waiting for another command that is changing this network.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A load makes millions of objects and no cycles, and the collector would walk them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # With the next line, this counts what is left as old, so that it is not walked at once.
        gc.unfreeze()
        gc.enable()
