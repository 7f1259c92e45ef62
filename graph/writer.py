"""Applies a change completely or not at all, whenever the process is killed.

A small change is one transaction. A large one is first stored in the graph as a journal, and each of its batches is
then applied and struck off in one transaction. The next writer finishes a whole journal, and drops a partial one.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self
from uuid import uuid4

import msgspec
import neo4j

from convene.errors import ConveneError, UnavailableError
from convene.progress import track
from graph import commits
from graph.changes import STATEMENTS, UNSEEN, Batch, batches
from graph.database import Database
from graph.tables import Subgraph

MAX_BATCHES_AT_ONCE = 4

CLAIM = "MATCH (network:Network) SET network.writer = $writer RETURN network.revision, network.journal"
RELEASE = "MATCH (network:Network {writer: $writer}) REMOVE network.writer"
# The write takes the node's lock, so the claim cannot pass to another writer before this transaction ends.
STILL_MINE = "MATCH (network:Network) SET network.name = network.name RETURN network.writer = $writer"
NEW_REVISION = "MATCH (network:Network) SET network.revision = randomUUID() RETURN network.revision"
ADD_PAGE = "CREATE (:ConveneJournal {page: $page, batch: $batch})"
PAGES = "MATCH (entry:ConveneJournal) RETURN entry.page AS page ORDER BY page"
TAKE_PAGE = "MATCH (entry:ConveneJournal {page: $page}) WITH entry, entry.batch AS batch DELETE entry RETURN batch"
MARK_JOURNAL = "MATCH (network:Network) SET network.journal = $whole"


class Writer:
    """The one writer of a graph. A later one, on any machine, takes over, and this one's next write is refused."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._token = str(uuid4())
        self.revision = ""
        """The graph's, once this writer has claimed it."""

    def __enter__(self) -> Self:
        if not self._database.is_new:  # The bulk importer may make its store.
            self._claim()
        return self

    def __exit__(self, *_: object) -> None:
        if self.revision:
            with suppress(ConveneError):  # It would hide why the change failed, and the next writer takes over anyway.
                self._database.write(RELEASE, writer=self._token)

    def apply(self, before: Subgraph, after: Subgraph) -> str:
        """Returns the revision that the change leaves."""
        if not self.revision:
            self._claim()
        change = batches(before, after)
        if len(change) > MAX_BATCHES_AT_ONCE:
            self._write_journal(change)
            self._empty_journal(whole=True)
        elif change:
            with self._announced_transaction() as transaction:
                for batch in change:
                    self._run(transaction, batch)
        return self.revision

    def _claim(self) -> None:
        self._database.migrate()
        ((self.revision, journal),) = self._database.write(CLAIM, writer=self._token)
        self._database.write(commits.WITHDRAW, notice=None)
        if journal is not None:
            self._empty_journal(whole=journal)

    def _write_journal(self, change: list[Batch]) -> None:
        self._write(MARK_JOURNAL, whole=False)
        for page, batch in enumerate(track(change, "Preparing the change")):
            self._write(ADD_PAGE, page=page, batch=zlib.compress(msgspec.msgpack.encode(batch), level=1))
        self._write(MARK_JOURNAL, whole=True)

    def _empty_journal(self, whole: bool) -> None:
        for (page,) in track(self._database.read(PAGES), "Writing the graph"):
            with self._announced_transaction() as transaction:
                (batch,) = transaction.run(TAKE_PAGE, page=page).value()
                if whole:
                    self._run(transaction, msgspec.msgpack.decode(zlib.decompress(batch)))
        self._write(MARK_JOURNAL, whole=None)

    def _write(self, query: str, **parameters: object) -> None:
        with self._transaction() as transaction:
            transaction.run(query, parameters)

    @contextmanager
    def _transaction(self) -> Iterator[neo4j.Transaction]:
        with self._database.transaction() as transaction:
            if transaction.run(STILL_MINE, writer=self._token).value() != [True]:
                raise UnavailableError("Another command is changing this network. Run this one again when it ends.")
            yield transaction

    @contextmanager
    def _announced_transaction(self) -> Iterator[neo4j.Transaction]:
        with self._transaction() as transaction:
            yield transaction
            (notice,) = self._database.write(commits.ANNOUNCE)[0]
        self._database.write(commits.WITHDRAW, notice=notice)

    def _run(self, transaction: neo4j.Transaction, batch: Batch) -> None:
        for name, statement in STATEMENTS.items():
            if name in batch:
                transaction.run(statement, given={"rows": batch[name]})
        if batch.keys() - UNSEEN:
            (self.revision,) = transaction.run(NEW_REVISION).value()
