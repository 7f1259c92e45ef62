"""A person's whole file, for those who correct it."""

from typing import Any

from convene.errors import NotFoundError
from graph.database import Database

EXISTS = "MATCH (expert:Expert {id: $id}) RETURN 1"
NAMED = """
MATCH (expert:Expert) WHERE all(word IN $words WHERE toLower(expert.name) CONTAINS word)
RETURN expert.id AS id, expert.name AS name ORDER BY expert.papers DESC, id LIMIT 10
"""
FILE = """
MATCH (expert:Expert {id: $id})
RETURN expert.id AS id, expert.name AS name, expert.orcid AS orcid, coalesce(expert.available, true) AS available,
    expert.biography AS biography, coalesce(expert.skills, []) AS skills,
    COLLECT {
        MATCH (expert)-[link:AFFILIATED_WITH]->(place) RETURN place.name ORDER BY link.lastYear DESC, place.name
    } AS organizations,
    COLLECT {
        MATCH (expert)-[has:HAS_EXPERTISE]->(area) RETURN area.name ORDER BY has.weight DESC, area.name LIMIT 15
    } AS expertise,
    COLLECT {
        MATCH (expert)-[doubt:MAYBE_SAME_AS]-(other) RETURN other {.id, .name, reason: doubt.reason} ORDER BY other.id
    } AS likely_duplicates,
    COLLECT {
        MATCH (expert)-[:AUTHORED]->(paper)
        RETURN paper {.id, .title, .year} ORDER BY coalesce(paper.year, 0) DESC, paper.id
    } AS papers
"""
LIKELY_DUPLICATES = """
MATCH (first:Expert)-[doubt:MAYBE_SAME_AS]->(second:Expert)
WHERE NOT EXISTS { (first)-[:COAUTHORED]-(second) }
WITH first, second, doubt.reason AS reason, coalesce(first.orcid = second.orcid, false) AS same_orcid,
    COUNT { (first)-[:COAUTHORED]-()-[:COAUTHORED]-(second) } AS shared_coauthors
ORDER BY same_orcid DESC, shared_coauthors DESC, first.id, second.id LIMIT $limit
RETURN first {.id, .name, .papers} AS first, second {.id, .name, .papers} AS second, reason, shared_coauthors
"""


def exists(database: Database, id: str) -> bool:
    return bool(database.read(EXISTS, id=id))


def unknown(database: Database, text: str) -> NotFoundError:
    """Users often give a name where an id belongs."""
    found = ", ".join(f"{id} ({name})" for id, name in database.read(NAMED, words=text.lower().split()))
    remedy = f"Did you mean {found}?" if found else "Give part of a name to see the ids that match it."
    return NotFoundError(f"No expert has the id {text!r}. {remedy}")


def file_of(database: Database, id: str) -> dict[str, Any]:
    if rows := database.read(FILE, id=id):
        return rows[0].data()
    raise unknown(database, id)


def likely_duplicates(database: Database, limit: int) -> list[dict[str, Any]]:
    """The likeliest first. Two people who wrote a paper together are not one."""
    return [row.data() for row in database.read(LIKELY_DUPLICATES, limit=limit)]
