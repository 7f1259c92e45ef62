"""A first load through Neo4j's offline importer, which is several times faster than Cypher."""

import shutil
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from uuid import uuid4

import msgspec

from convene.progress import progress, track
from graph.database import Database
from graph.tables import BOOKKEEPING, LEDGER, LINKS, NETWORK, PUBLIC_NODES, Links, Nodes, Row, Subgraph

MIN_PAPERS = 5_000
"""Fewer load faster through Cypher than the server restarts."""

LEAST_BUFFER_BYTES = 1 << 20
"""The importer clears many read buffers, so a needlessly large one costs gigabytes and seconds."""
SEPARATOR = "\x1f"
OTHER_NODE = "MATCH (n) WHERE none(label IN labels(n) WHERE label IN $labels) RETURN 1 LIMIT 1"
OTHER_LINK = "MATCH ()-[link]->() WHERE NOT type(link) IN $types RETURN 1 LIMIT 1"


def holds_nothing(database: Database) -> bool:
    """The importer replaces the managed server's whole store."""
    return bool(database.server) and not database.read(OTHER_NODE, labels=[NETWORK.label, LEDGER.label])


def holds_only_ours(database: Database) -> bool:
    return (
        bool(database.server)
        and not database.read(OTHER_NODE, labels=[table.label for table in (*PUBLIC_NODES, *BOOKKEEPING)])
        and not database.read(OTHER_LINK, types=[table.type for table in LINKS])
    )


def replace_graph(database: Database, graph: Subgraph, scratch: Path) -> None:
    scratch.mkdir(mode=0o700)
    arguments = [
        "--id-type=actual",  # Numbering the nodes here saves the importer from sorting their keys.
        "--multiline-fields=true",
        "--legacy-style-quoting=false",
        "--normalize-types=false",
        f"--array-delimiter=U+{ord(SEPARATOR):04X}",
    ]
    counter = map(str, count())
    numbers = {table: dict(zip(graph.nodes[table], counter, strict=False)) for table in (*PUBLIC_NODES, *BOOKKEEPING)}
    files = {("nodes", table.label): _node_lines(table, graph.nodes[table], numbers[table]) for table in numbers}
    files |= {("relationships", table.type): _link_lines(table, graph.links[table], numbers) for table in LINKS}
    longest = 0
    try:
        for (kind, name), lines in track(files.items(), "Preparing the import"):
            with (path := scratch / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                longest = max(longest, max(map(file.write, lines), default=0))
            arguments.append(f"--{kind}={name}={path}")
        with progress("Importing into Neo4j"):
            database.bulk_import([*arguments, f"--read-buffer-size={4 * longest + LEAST_BUFFER_BYTES}"])
    finally:
        shutil.rmtree(scratch)


def _node_lines(table: Nodes, rows: dict[str, Row], numbers: dict[str, str]) -> Iterator[str]:
    extra = {"revision": str(uuid4())} if table is NETWORK else {}
    yield ",".join([":ID", table.key, *table.columns.split(), *extra]) + "\n"
    for key, row in rows.items():
        yield numbers[key] + _cells((key, *row, *extra.values()))


def _link_lines(table: Links, owners: dict[str, dict[str, Row]], numbers: dict[Nodes, dict[str, str]]) -> Iterator[str]:
    ends = [":END_ID", ":START_ID"] if table.incoming else [":START_ID", ":END_ID"]
    yield ",".join([*ends, *table.columns.split()]) + "\n"
    cells, near, far = cache(_cells), numbers[table.owner], numbers[table.other]
    for owner, rows in owners.items():
        number = near[owner]
        yield "".join([f"{number},{far[other]}{cells(row)}" for other, row in rows.items()])


def _cells(row: Row) -> str:
    """The rest of a line. The csv module looks at each character of a long text in turn, which is slow."""
    return ",".join(["", *map(_cell, row)]) + "\n"


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and isinstance(value[0], int):
        return msgspec.json.encode(value)[1:-1].decode().replace(",", SEPARATOR)  # Faster than `str` on each.
    if isinstance(value, list):
        value = SEPARATOR.join(value)
    return '"' + value.replace('"', '""') + '"' if isinstance(value, str) else str(value).lower()
