"""Loads what a source says into the network."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from convene.errors import InvalidInputError
from convene.progress import progress
from convene.records import Profile, Record, Rejected
from convene.settings import Settings
from etl.network import changing, papers
from etl.network.model import Entry, item_id
from etl.network.workspace import Workspace
from graph import dossiers
from graph.database import Database

MAX_EXAMPLES = 20


@dataclass
class Summary:
    """Counts of records. Each one that was read is added, updated, unchanged or rejected."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    rejected: dict[str, int] = field(default_factory=dict)
    examples: list[Rejected] = field(default_factory=list)

    def reject(self, item: Rejected) -> None:
        self.rejected[item.cause] = self.rejected.get(item.cause, 0) + 1
        if self.rejected[item.cause] <= MAX_EXAMPLES:
            self.examples.append(item)


def ingest(
    database: Database,
    settings: Settings,
    items: Iterable[Record | Profile | Rejected],
    source: str = "files",
    snapshot: bool = False,
) -> Summary:
    summary = Summary()
    with changing(database, settings) as workspace:
        stored = dossiers.digests(database, source)
        latest = {}
        with progress("Reading") as advance:
            for item in items:
                advance(1)
                if isinstance(item, Rejected):
                    summary.reject(item)
                else:
                    digest = xxh3_64_intdigest(msgspec.msgpack.encode((source, item))) >> 1
                    latest[item_id(item)] = Entry(source, digest, item)
        fresh = [entry for entry in latest.values() if entry.digest not in stored]
        gone = stored - {entry.digest for entry in latest.values()} if snapshot else set()
        summary.updated = len(papers.put(workspace, fresh, gone))
        summary.added = len(fresh) - summary.updated
        summary.unchanged = len(latest) - len(fresh)
    return summary
