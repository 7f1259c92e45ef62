"""The usual way to load Neo4j, as a peer: python -m bench.merging CORPUS

It reads and derives as Convene does, and writes the graph in batches of `UNWIND ... MERGE` on indexed keys. It is
spared the dossiers, the catalogue and the search index.
"""

import gc
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import typer

from convene.settings import Settings
from etl.ingest import load
from etl.network import settle
from etl.network.catalogue import Catalogue
from etl.network.ledger import Ledger
from etl.network.projection import project
from etl.network.workspace import Workspace
from etl.readers import read
from graph.changes import assignments, link_pattern, node_pattern
from graph.database import Database, connect
from graph.tables import LINKS, PUBLIC_NODES, Nowhere, Row, Subgraph

BATCH = 10_000


def main(corpus: Path) -> None:
    gc.disable()
    with connect(Settings.from_environment()) as database:
        workspace, graph = Workspace(database, Ledger(database), Catalogue()), Subgraph()
        load(workspace, read(corpus), "corpus", snapshot=False, confirmed=False)
        settle(workspace)
        project(workspace, Nowhere(), graph)
        for nodes in PUBLIC_NODES:
            rows = ((key, *row) for key, row in graph.nodes[nodes].items())
            _merge(database, f"MERGE {node_pattern('n', nodes, 0)} {assignments('n', nodes.columns, 1)}", rows)
        for links in LINKS:
            ends = f"MATCH {node_pattern('a', links.owner, 0)} MATCH {node_pattern('b', links.other, 1)}"
            rows = ((a, b, *row) for a, others in graph.links[links].items() for b, row in others.items())
            _merge(database, f"{ends} MERGE {link_pattern(links)} {assignments('r', links.columns, 2)}", rows)


def _merge(database: Database, statement: str, rows: Iterator[Row]) -> None:
    while batch := list(islice(rows, BATCH)):
        database.write(f"UNWIND $rows AS row {statement}", rows=batch)


if __name__ == "__main__":
    typer.run(main)
