"""A first load through Neo4j's offline importer, which is several times faster than Cypher."""

import shutil
from collections import defaultdict
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from convene.progress import progress
from graph.database import Database
from graph.tables import BOOKKEEPING, LEDGER, LINKS, NETWORK, PUBLIC_NODES, Links, Nodes, Row

MIN_PAPERS = 5_000
"""Fewer load faster through Cypher than the server restarts."""

LEAST_BUFFER_BYTES = 1 << 20
"""The importer clears many read buffers, so a needlessly large one costs gigabytes and seconds."""
SEPARATOR = "\x1f"
OPTIONS = [
    "--id-type=actual",
    "--multiline-fields=true",
    "--legacy-style-quoting=false",
    "--normalize-types=false",
    f"--array-delimiter=U+{ord(SEPARATOR):04X}",
]
OTHER_NODE = "MATCH (n) WHERE none(label IN labels(n) WHERE label IN $labels) RETURN 1 LIMIT 1"
OTHER_LINK = "MATCH ()-[link]->() WHERE NOT type(link) IN $types RETURN 1 LIMIT 1"


def holds_nothing(database: Database) -> bool:
    """The importer replaces the managed server's whole store."""
    if not database.server:
        return False
    return database.is_new or not database.read(OTHER_NODE, labels=[NETWORK.label, LEDGER.label])


def holds_only_ours(database: Database) -> bool:
    return (
        bool(database.server)
        and not database.read(OTHER_NODE, labels=[table.label for table in (*PUBLIC_NODES, *BOOKKEEPING)])
        and not database.read(OTHER_LINK, types=[table.type for table in LINKS])
    )


class Import:
    """Writes rows to the importer's files as they come, so that a whole graph is never in memory."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        self._folder, self._revision, self._longest = folder, str(uuid4()), 0
        counter = map(str, count())
        # Numbering the nodes here, at their first mention, saves the importer from sorting their keys.
        self._numbers = {table: defaultdict[str, str](counter.__next__) for table in (*PUBLIC_NODES, *BOOKKEEPING)}
        self._cells = lru_cache(maxsize=1 << 16)(_cells)
        self._arguments: list[str] = []
        self._files: dict[Nodes | Links, TextIO] = {}
        for nodes in self._numbers:
            extra = ["revision"] if nodes is NETWORK else []
            self._open(nodes, "nodes", nodes.label, [":ID", nodes.key, *nodes.columns.split(), *extra])
        for links in LINKS:
            ends = [":END_ID", ":START_ID"] if links.incoming else [":START_ID", ":END_ID"]
            self._open(links, "relationships", links.type, [*ends, *links.columns.split()])

    def add_node(self, table: Nodes, key: str, row: Row) -> None:
        cells = _cells((key, *row, self._revision) if table is NETWORK else (key, *row))
        self._longest = max(self._longest, self._files[table].write(self._numbers[table][key] + cells))

    def add_links(self, table: Links, owner: str, rows: dict[str, Row]) -> None:
        near, far, cells = self._numbers[table.owner][owner], self._numbers[table.other], self._cells
        self._files[table].write("".join([f"{near},{far[other]}{cells(row)}" for other, row in rows.items()]))

    def run(self, database: Database) -> str:
        """Replaces the whole graph, and returns its revision."""
        self._numbers.clear()
        try:
            for file in self._files.values():
                file.close()
            buffer = f"--read-buffer-size={4 * self._longest + LEAST_BUFFER_BYTES}"
            with progress("Importing into Neo4j"):
                database.bulk_import([*OPTIONS, buffer, *self._arguments])
        finally:
            shutil.rmtree(self._folder)
        return self._revision

    def _open(self, table: Nodes | Links, kind: str, name: str, header: list[str]) -> None:
        path = self._folder / f"{name}.csv"
        self._files[table] = path.open("w", encoding="utf-8", newline="")
        self._files[table].write(",".join(header) + "\n")
        self._arguments.append(f"--{kind}={name}={path}")


def _cells(row: Row) -> str:
    """The rest of a line. The csv module looks at each character of a long text in turn, which is slow."""
    return ",".join(["", *["" if value is None else _cell(value) for value in row]]) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, list):
        value = SEPARATOR.join(value)
    return '"' + value.replace('"', '""') + '"' if isinstance(value, str) else str(value).lower()
