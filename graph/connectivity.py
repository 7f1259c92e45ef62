"""How people are connected. Results come as columns, which cost less than rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from graph.database import Database
from graph.evidence import PAPER

LONGEST_PATH = 6

DIRECT_TIES = """
UNWIND $ids AS id
MATCH (expert:Expert {id: id})
WITH collect(expert) AS experts
UNWIND experts AS first
MATCH (first)-[tie:COAUTHORED]->(second) WHERE second IN experts
RETURN collect(first.id), collect(second.id), collect(tie.papers), collect(tie.strength),
       collect(coalesce(tie.lastYear, 0))
"""

# One hop, grouped by the person in the middle: the pairs are far cheaper to make from that than to match.
GO_BETWEENS = """
UNWIND range(0, size($ids) - 1) AS number
MATCH (:Expert {id: $ids[number]})-[:COAUTHORED]-(middle)
WITH middle, collect(number) AS known WHERE size(known) > 1
RETURN collect(middle.id), collect(known)
"""

DISTANCES = """
UNWIND $ids AS id
OPTIONAL MATCH (expert:Expert {id: id})
WITH collect([expert]) AS experts
RETURN [each IN experts | COUNT { WITH each[0] AS expert MATCH (expert)-[:COAUTHORED]-() }], COLLECT {
    UNWIND range(0, size(experts) - 1) AS second
    UNWIND range(0, second - 1) AS first
    WITH first, second, experts[first][0] AS one, experts[second][0] AS other
    MATCH path = shortestPath((one)-[:COAUTHORED*..4]-(other))
    RETURN [first, second, length(path)]
}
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


def direct_ties(database: Database, ids: Sequence[str]) -> DirectTies:
    firsts, seconds, *measures = database.read(DIRECT_TIES, ids=ids)[0]
    number = {id: place for place, id in enumerate(ids)}
    return DirectTies([number[id] for id in firsts], [number[id] for id in seconds], *measures)


def distances(database: Database, ids: Sequence[str]) -> tuple[list[int], list[list[int]]]:
    """Each person's number of collaborators, and (first, second, links) for each two at most four links apart."""
    circles, pairs = database.read(DISTANCES, ids=ids)[0]
    return circles, pairs


def path(database: Database, first: str, second: str) -> list[dict[str, Any]]:
    """The links from one person to a different one, each with its latest paper."""
    return [row.data() for row in database.read(PATH, first=first, second=second)]


def go_betweens(database: Database, ids: Sequence[str]) -> dict[str, list[int]]:
    """Everyone who has worked with several of these people, and with which."""
    return dict(zip(*database.read(GO_BETWEENS, ids=ids)[0], strict=True))
