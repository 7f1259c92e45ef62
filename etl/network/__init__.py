"""Derives the graph from what the sources say, and redoes only the part that a change reaches.

The graph is a function of the stored entries and corrections alone, so the order in which they came never shows.
"""

import gc
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from convene.progress import console
from convene.settings import Settings
from etl.network import people, topics
from etl.network.projection import project
from etl.network.workspace import Workspace
from graph import bulk
from graph.database import Database
from graph.tables import LEDGER, PAPER
from graph.writer import Writer


@contextmanager
def changing(database: Database, settings: Settings) -> Iterator[Workspace]:
    """Yields a workspace to change entries and corrections in, and then writes what follows from them."""
    with _alone(settings), _without_garbage_collection(), Writer(database) as writer:
        shutil.rmtree(scratch := settings.home / "import", ignore_errors=True)  # A killed load leaves it behind.
        workspace = Workspace(database)
        yield workspace
        if workspace.wants_new_store:
            workspace.start_over()
        people.update(workspace)
        workspace.open([work.id for work in workspace.changed_works()])
        topics.update(workspace)
        before, after = project(workspace)
        if workspace.wants_new_store or (len(after.nodes[PAPER]) >= bulk.MIN_PAPERS and bulk.holds_nothing(database)):
            after.nodes[LEDGER] = workspace.ledger.all_rows()
            bulk.replace_graph(database, after, scratch)
        else:
            writer.apply(before, after)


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
        gc.enable()
