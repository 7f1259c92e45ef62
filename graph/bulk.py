"""A first load through Neo4j's offline importer, which is several times faster than Cypher."""

import csv
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from uuid import uuid4

from convene.progress import progress
from graph.database import Database
from graph.tables import BOOKKEEPING, LEDGER, LINKS, NETWORK, PUBLIC_NODES, Links, Nodes, Row, Subgraph

MIN_PAPERS = 5_000
"""Fewer load faster through Cypher than the server restarts."""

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
    shutil.rmtree(scratch, ignore_errors=True)  # A killed load leaves its files behind.
    scratch.mkdir(mode=0o700)
    longest = max(len(content.encode()) for (content,) in graph.nodes[LEDGER].values())
    arguments = [
        "--multiline-fields=true",
        "--legacy-style-quoting=false",
        "--normalize-types=false",
        f"--array-delimiter=U+{ord(SEPARATOR):04X}",
        f"--read-buffer-size={2 * longest + (16 << 20)}",
    ]
    try:
        with progress("Writing the graph", 2 * (len(graph.nodes) + len(graph.links))) as advance:
            for nodes in (*PUBLIC_NODES, *BOOKKEEPING):
                path = _save(scratch / f"{nodes.label}.csv", *_node_file(nodes, graph.nodes[nodes]))
                arguments.append(f"--nodes={nodes.label}={path}")
                advance(1)
            for links, owners in graph.links.items():
                path = _save(scratch / f"{links.type}.csv", *_link_file(links, owners))
                arguments.append(f"--relationships={links.type}={path}")
                advance(1)
            database.bulk_import(arguments)
    finally:
        shutil.rmtree(scratch)


def _node_file(table: Nodes, rows: dict[str, Row]) -> tuple[list[str], Iterator[Row]]:
    header = [f"{table.key}:ID({table.label})", *table.columns.split()]
    if table is NETWORK:
        return [*header, "revision"], ((key, *row, uuid4()) for key, row in rows.items())
    return header, ((key, *map(_cell, row)) for key, row in rows.items())


def _link_file(table: Links, owners: dict[str, dict[str, Row]]) -> tuple[list[str], Iterator[Row]]:
    near, far = ("END", "START") if table.incoming else ("START", "END")
    header = [f":{near}_ID({table.owner.label})", f":{far}_ID({table.other.label})", *table.columns.split()]
    return header, ((owner, other, *row) for owner, rows in owners.items() for other, row in rows.items())


def _cell(value: object) -> object:
    if isinstance(value, list):
        return SEPARATOR.join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else value


def _save(path: Path, header: list[str], rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    return path
