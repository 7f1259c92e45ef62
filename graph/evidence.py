"""The names, titles and affiliations that an answer shows."""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from graph.changed import whole
from graph.database import Database

PAPER = """{
    id: paper.id, title: paper.title, year: paper.year, venue: [(paper)-[:PUBLISHED_IN]->(venue) | venue.name][0]
}"""


def is_latest(affiliation: str, person: str) -> str:
    """Cypher for whether a person has no later affiliation. One without a year is a present one."""
    return f"""all(year IN [({person})-[post:AFFILIATED_WITH]->() | coalesce(post.lastYear, 9999)]
        WHERE year <= coalesce({affiliation}.lastYear, 9999))"""


def current_organizations(person: str, property: str) -> str:
    return f"[({person})-[held:AFFILIATED_WITH]->(place) WHERE {is_latest('held', person)} | place.{property}]"


# Inside a map, the lists do not make Neo4j plan anew for each mix of their sizes.
DETAILS = f"""
RETURN COLLECT {{
    UNWIND $given.experts AS id
    MATCH (expert:Expert {{id: id}})
    RETURN [id, expert.name, coalesce(expert.available, true), {current_organizations("expert", "name")}]
}}, COLLECT {{
    UNWIND $given.papers AS id
    MATCH (paper:Paper {{id: id}})
    RETURN {PAPER}
}}, COLLECT {{
    UNWIND $given.apart AS id
    MATCH (:Expert {{id: id}})-[:COAUTHORED]-(middle)
    WITH middle, collect(id) AS known WHERE size(known) > 1
    RETURN [middle.id, middle.name, known]
}}
"""

EXPERT = f"""
MATCH (expert:Expert {{id: $id}})
RETURN expert.id AS id, expert.name AS name, expert.orcid AS orcid, coalesce(expert.available, true) AS available,
    COUNT {{ (expert)-[:AUTHORED]->() }} AS paper_count,
    COLLECT {{
        MATCH (expert)-[held:AFFILIATED_WITH]->(place) RETURN place.name ORDER BY held.lastYear DESC, place.name
    }} AS organizations,
    COLLECT {{
        MATCH (expert)-[has:HAS_EXPERTISE]->(area) RETURN area.name ORDER BY has.weight DESC, area.name LIMIT $limit
    }} AS expertise,
    COLLECT {{
        MATCH (expert)-[:AUTHORED]->(paper)
        WITH paper ORDER BY coalesce(paper.year, 0) DESC, paper.id LIMIT $limit
        RETURN {PAPER}
    }} AS papers,
    COLLECT {{
        MATCH (expert)-[tie:COAUTHORED]-(other)
        WITH tie, other ORDER BY tie.strength DESC, other.id LIMIT $limit
        RETURN {{person: other {{.id, .name}}, papers: tie.papers, strength: tie.strength, last_year: tie.lastYear}}
    }} AS ties
"""

DRAWING = """MATCH (member:Expert) WHERE member.id IN [{ids}]
WITH collect(member) AS team
UNWIND team AS member
OPTIONAL MATCH tie = (member)-[:COAUTHORED]->(other) WHERE other IN team
WITH team, collect(tie) AS ties
RETURN team, ties, COLLECT {{
    UNWIND team AS one
    MATCH link = (one)-[:COAUTHORED]-(middle)-[:COAUTHORED]-(other)
    WHERE other IN team AND one.id < other.id AND NOT (one)-[:COAUTHORED]-(other)
    WITH one, other, collect(link)[0] AS link
    RETURN link
}} AS links"""


class Shown(NamedTuple):
    name: str
    is_available: bool
    organizations: list[str]


class Details(NamedTuple):
    experts: dict[str, Shown]
    papers: dict[str, dict[str, Any]]
    collaborators: dict[str, set[tuple[str, str]]]

    def go_betweens(self, first: str, second: str) -> list[tuple[str, str]]:
        """The id and name of everyone who has worked with both."""
        return sorted(self.collaborators[first] & self.collaborators[second])


def details(database: Database, experts: Collection[str], papers: Collection[str], apart: Collection[str]) -> Details:
    """Leaves out whatever is no longer in the network. Go-betweens are found for those who are `apart`."""
    given = {"experts": list(experts), "papers": list(papers), "apart": list(apart)}
    people, found, middles = database.read(DETAILS, given=given)[0]
    collaborators: dict[str, set[tuple[str, str]]] = {id: set() for id in apart}
    for middle, name, known in whole(middles):
        for id in known:
            collaborators[id].add((middle, name))
    return Details(
        {id: Shown(name, is_available, sorted(places)) for id, name, is_available, places in whole(people)},
        {paper["id"]: paper for paper in found},
        collaborators,
    )


def drawing(ids: Iterable[str]) -> str:
    """A query to paste into Neo4j Browser, so the ids stand in it as literals."""
    return DRAWING.format(ids=", ".join(map(_literal, ids)))


def _literal(text: str) -> str:
    """Cypher decodes \\u escapes before it reads quotes, so a quote or a backslash needs an escape of its own."""
    escaped = re.sub(r"['\\]", r"\\\g<0>", text)
    return "'" + re.sub(r"[\x00-\x1f]", lambda control: f"\\u{ord(control[0]):04x}", escaped) + "'"


def expert(database: Database, id: str, limit: int) -> dict[str, Any] | None:
    return next((whole(row.data()) for row in database.read(EXPERT, id=id, limit=limit)), None)
