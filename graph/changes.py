"""The Cypher that turns one subgraph into another, in steps that never show half a paper."""

from collections import defaultdict
from collections.abc import Iterator

from graph.tables import BOOKKEEPING, EXPERT, LINKS, PAPER, PUBLIC_NODES, Links, Nodes, Row, Subgraph

Step = list[tuple[str, Row]]
"""Rows that must be committed together, each with the name of its statement."""

Batch = dict[str, list[Row]]
BATCH_ROWS = 50_000
NODE_WEIGHT = 8
"""A node with its text takes as much of a transaction's memory as this many relationships."""


def assignments(variable: str, columns: str, first: int) -> str:
    names = [column.partition(":")[0] for column in columns.split()]
    return " ".join(f"SET {variable}.{name} = row[{index}]" for index, name in enumerate(names, first))


def node_pattern(variable: str, table: Nodes, index: int = 0) -> str:
    return f"({variable}:{table.label} {{{table.key}: row[{index}]}})"


def link_pattern(table: Links) -> str:
    """`a` is the owner."""
    return f"(b)-[r:{table.type}]->(a)" if table.incoming else f"(a)-[r:{table.type}]->(b)"


def _seek(variable: str, table: Nodes, index: int = 0) -> str:
    return f"MATCH {node_pattern(variable, table, index)} USING INDEX SEEK {variable}:{table.label}({table.key})"


def _link_statements(table: Links) -> dict[str, str]:
    ends = f"{_seek('a', table.owner)} {_seek('b', table.other, 1)}"
    link = link_pattern(table)
    # SKIP keeps the two parts apart, so that Neo4j finds both ends and then searches from the sparser one.
    find = f"{ends} WITH a, b, row SKIP 0 MATCH {link}"
    properties = assignments("r", table.columns, 2)
    return {
        f"unlink {table.type}": f"{find} DELETE r",
        f"update {table.type}": f"{find} {properties}",
        f"link {table.type}": f"{ends} CREATE {link} {properties}",
    }


def _statements() -> dict[str, str]:
    tables = [*PUBLIC_NODES, *BOOKKEEPING]
    bodies = {
        f"put {table.label}": f"MERGE {node_pattern('n', table)} {assignments('n', table.columns, 1)}"
        for table in tables
    }
    for links in LINKS:
        bodies |= _link_statements(links)
    bodies |= {f"delete {table.label}": f"{_seek('n', table)} DETACH DELETE n" for table in tables}
    # The hints make each plan right for a graph of any size, so it need not be made again as the graph grows.
    # Neo4j also plans anew for each size of a list parameter, but not for one inside a map.
    return {name: f"CYPHER replan=skip UNWIND $given.rows AS row {body}" for name, body in bodies.items()}


STATEMENTS = _statements()
"""In the order in which a batch runs them."""

UNSEEN = {f"{verb} {table.label}" for verb in ("put", "delete") for table in BOOKKEEPING}
"""The statements that change nothing a request can see."""


def batches(before: Subgraph, after: Subgraph) -> list[Batch]:
    packed: list[Batch] = []
    size = BATCH_ROWS
    for step in filter(None, _steps(before, after)):
        if size >= BATCH_ROWS:
            packed.append(defaultdict(list))
            size = 0
        for name, row in step:
            packed[-1][name].append(row)
            size += NODE_WEIGHT if name.startswith("put ") else 1
    return packed


def _steps(before: Subgraph, after: Subgraph) -> Iterator[Step]:
    for table in PUBLIC_NODES:
        for key in after.nodes[table]:
            step = _put(table, key, before, after)
            yield step + _relink(PAPER, key, before, after) if table is PAPER else step
    owners = {key for side in (before, after) for links in LINKS if links.owner is EXPERT for key in side.links[links]}
    for key in sorted(owners):
        yield _relink(EXPERT, key, before, after)
    for table in BOOKKEEPING:
        for key in after.nodes[table]:
            yield _put(table, key, before, after)
    for table in reversed([*BOOKKEEPING, *PUBLIC_NODES]):
        for key in before.nodes[table].keys() - after.nodes[table].keys():
            yield [(f"delete {table.label}", (key,))]


def _put(table: Nodes, key: str, before: Subgraph, after: Subgraph) -> Step:
    row = after.nodes[table][key]
    return [] if before.nodes[table].get(key) == row else [(f"put {table.label}", (key, *row))]


def _relink(owner: Nodes, key: str, before: Subgraph, after: Subgraph) -> Step:
    step: Step = []
    for table in LINKS:
        if table.owner is owner:
            old, new = before.links[table].get(key, {}), after.links[table].get(key, {})
            step += [(f"unlink {table.type}", (key, other)) for other in old.keys() - new.keys()]
            step += [
                (f"{'update' if other in old else 'link'} {table.type}", (key, other, *row))
                for other, row in new.items()
                if old.get(other) != row
            ]
    return step
