"""The names, titles and affiliations that an answer shows."""

from collections.abc import Collection
from typing import Any, NamedTuple

from graph.database import Database

PAPER = """{
    id: paper.id, title: paper.title, year: paper.year, venue: [(paper)-[:PUBLISHED_IN]->(venue) | venue.name][0]
}"""

DETAILS = f"""
RETURN COLLECT {{
    UNWIND $experts AS id
    MATCH (expert:Expert {{id: id}})
    RETURN [id, expert.name, [(expert)-[:AFFILIATED_WITH]->(organization) | organization.name]]
}}, COLLECT {{
    UNWIND $papers AS id
    MATCH (paper:Paper {{id: id}})
    RETURN {PAPER}
}}
"""

EXPERT = f"""
MATCH (expert:Expert {{id: $id}})
RETURN expert.id AS id, expert.name AS name, expert.orcid AS orcid, coalesce(expert.available, true) AS available,
    COUNT {{ (expert)-[:AUTHORED]->() }} AS paper_count,
    COLLECT {{
        MATCH (expert)-[:AFFILIATED_WITH]->(organization) RETURN organization.name AS name ORDER BY name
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


class Details(NamedTuple):
    names: dict[str, str]
    organizations: dict[str, list[str]]
    papers: dict[str, dict[str, Any]]


def details(database: Database, experts: Collection[str], papers: Collection[str]) -> Details:
    """Leaves out whatever is no longer in the network."""
    people, found = database.read(DETAILS, experts=list(experts), papers=list(papers))[0]
    return Details(
        {id: name for id, name, _ in people},
        {id: sorted(organizations) for id, _, organizations in people},
        {paper["id"]: paper for paper in found},
    )


def expert(database: Database, id: str, limit: int) -> dict[str, Any] | None:
    return next((row.data() for row in database.read(EXPERT, id=id, limit=limit)), None)
