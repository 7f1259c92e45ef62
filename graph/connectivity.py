"""How people are connected. Results come as columns, which cost less than rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from graph.changed import whole
from graph.database import Database
from graph.evidence import PAPER
from graph.lookup import FACT_COLUMNS, Facts, facts_by_id

LONGEST_PATH = 6


def _ties_with(columns: str) -> str:
    """A node's number is far cheaper to send than its id, and is used only within the one result."""
    return f"""CYPHER 5
    UNWIND $ids AS id
    MATCH (expert:Expert {{id: id}})
    WITH collect(expert) AS experts, collect(id) AS ids, collect(id(expert)) AS nodes, [{columns}] AS columns
    CALL (experts) {{
        UNWIND experts AS first
        MATCH (first)-[tie:COAUTHORED]->(second) WHERE second IN experts
        RETURN [collect(id(first)), collect(id(second)), collect(coalesce(tie.papers, 0)),
            collect(coalesce(tie.strength, 0.0)), collect(coalesce(tie.lastYear, 0))] AS ties
    }}
    RETURN ids, nodes, ties, columns
    """


TIES_AND_FACTS = _ties_with(FACT_COLUMNS)

# One hop: shared collaborators are far cheaper to count from these lists than to match pair by pair.
TIES_AND_COLLABORATORS = _ties_with("collect([(expert)-[:COAUTHORED]-(other) | id(other)])")

DISTANCES = """
UNWIND $ids AS id
OPTIONAL MATCH (expert:Expert {id: id})
WITH collect([expert]) AS experts
UNWIND range(0, size(experts) - 1) AS second
UNWIND range(0, second - 1) AS first
WITH first, second, experts[first][0] AS one, experts[second][0] AS other
MATCH path = shortestPath((one)-[:COAUTHORED*..4]-(other))
RETURN collect(first), collect(second), collect(length(path))
"""

# Of the shortest paths, the one whose weakest tie is strongest.
PATH = f"""
MATCH (first:Expert {{id: $first}}), (second:Expert {{id: $second}})
MATCH path = allShortestPaths((first)-[:COAUTHORED*..{LONGEST_PATH}]-(second))
WITH path LIMIT 1000
UNWIND relationships(path) AS tie
WITH nodes(path) AS people, min(tie.strength) AS weakest
ORDER BY weakest DESC, [person IN people | person.id] LIMIT 1
UNWIND range(1, size(people) - 1) AS step
WITH people[step - 1] AS source, people[step] AS target
RETURN source {{.id, .name}}, target {{.id, .name}}, COLLECT {{
    MATCH (source)-[:AUTHORED]->(paper)<-[:AUTHORED]-(target)
    WITH paper ORDER BY coalesce(paper.year, 0) DESC, paper.id LIMIT 1
    RETURN {PAPER}
}}[0] AS paper
"""


class DirectTies(NamedTuple):
    """One entry for each pair. People are numbered by their place in the ids asked for."""

    firsts: list[int]
    seconds: list[int]
    papers: list[int]
    strengths: list[float]
    last_years: list[int]


def ties_and_facts(
    database: Database, ids: Sequence[str], with_organizations: bool
) -> tuple[DirectTies, dict[str, Facts]]:
    found, nodes, ties, columns = database.read(TIES_AND_FACTS, ids=ids, with_organizations=with_organizations)[0]
    return _numbered(ties, ids, dict(zip(found, nodes, strict=True))), facts_by_id(found, columns)


def ties_and_collaborators(database: Database, ids: Sequence[str]) -> tuple[DirectTies, list[list[int]]]:
    """Each person's collaborators come as numbers that only tell them apart."""
    found, nodes, ties, (lists,) = database.read(TIES_AND_COLLABORATORS, ids=ids)[0]
    collaborators = dict(zip(found, lists, strict=True))
    return _numbered(ties, ids, dict(zip(found, nodes, strict=True))), [collaborators.get(id, []) for id in ids]


def _numbered(ties: list[list[Any]], ids: Sequence[str], nodes: dict[str, int]) -> DirectTies:
    place = {nodes.get(id): place for place, id in enumerate(ids)}
    firsts, seconds, *measures = ties
    return DirectTies([place[node] for node in firsts], [place[node] for node in seconds], *measures)


def distances(database: Database, ids: Sequence[str]) -> list[list[int]]:
    """The firsts, the seconds and the links between them, for each two people at most four links apart."""
    return list(database.read(DISTANCES, ids=ids)[0])


def path(database: Database, first: str, second: str) -> list[dict[str, Any]]:
    """The links from one person to a different one, each with its latest paper."""
    return [whole(row.data()) for row in database.read(PATH, first=first, second=second)]
