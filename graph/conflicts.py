"""Conflicts of interest. They go by papers, not by COAUTHORED, so that the longest author list counts too."""

from collections.abc import Collection
from typing import Any

from graph.changed import whole
from graph.database import Database
from graph.evidence import PAPER, is_latest


def _records(person: str) -> str:
    """A likely duplicate counts as the same person."""
    return f"[{person}] + [({person})-[:MAYBE_SAME_AS]-(twin) | twin]"


def _counts(affiliation: str, person: str) -> str:
    """An affiliation lasts until a later one is known."""
    return f"({affiliation}.lastYear >= $since OR {is_latest(affiliation, person)})"


RECENT = "coalesce(paper.year >= $since, true)"

# From each applicant's `record`, by a `paper` or an `organization`, to `other`, and on to each `person` they may be.
REACH = f"""
UNWIND $applicants AS id
MATCH (applicant:Expert {{id: id}})
UNWIND {_records("applicant")} AS record
CALL (record) {{
    RETURN record AS other, null AS paper, null AS organization
  UNION ALL
    MATCH (record)-[:AUTHORED]->(paper)<-[:AUTHORED]-(other) WHERE {RECENT}
    RETURN other, paper, null AS organization
  UNION ALL
    MATCH (record)-[own:AFFILIATED_WITH]->(organization) WHERE {_counts("own", "record")}
    MATCH (organization)<-[their:AFFILIATED_WITH]-(other) WHERE other <> record AND {_counts("their", "other")}
    RETURN other, null AS paper, organization
}}
UNWIND CASE WHEN other = record THEN [other] ELSE {_records("other")} END AS person
"""

CONFLICTED = f"""
RETURN COLLECT {{ {REACH} RETURN DISTINCT person.id }} + COLLECT {{
    UNWIND $organizations AS key
    MATCH (:Organization {{key: key}})<-[their:AFFILIATED_WITH]-(other) WHERE {_counts("their", "other")}
    UNWIND {_records("other")} AS person
    RETURN DISTINCT person.id
}}
"""

PATHS = f"""
{REACH}
WITH * WHERE ($people IS NULL OR person.id IN $people) AND (person <> applicant OR other = record)
WITH * ORDER BY toInteger(person <> other) + toInteger(record <> applicant), coalesce(paper.year, 0) DESC,
    paper.id, organization.key, other.id, record.id
WITH person, applicant, paper IS NULL AS unwritten, organization IS NULL AS unshared,
    collect({{other: other, record: record, paper: paper, organization: organization}})[0] AS best
WITH person, applicant, best.other AS other, best.record AS record, best.paper AS paper, best.organization AS place
RETURN [each IN [person, other, record, applicant] | each {{.id, .name}}] AS people,
    CASE WHEN paper IS NOT NULL THEN {PAPER} END AS paper, place.name AS organization
ORDER BY person.name, person.id, applicant.id, place IS NOT NULL, paper IS NOT NULL
"""


def _circles(link: str) -> str:
    """Groups people by the `middle` that they reach, which is far cheaper than matching each pair."""
    return f"""
    UNWIND $ids AS id
    MATCH (person:Expert {{id: id}})
    UNWIND {_records("person")} AS record
    {link}
    WITH middle, collect(DISTINCT id) AS circle WHERE size(circle) > 1
    RETURN DISTINCT circle"""


CIRCLES = f"""
RETURN COLLECT {{ {_circles("WITH id, record AS middle")} }},
    COLLECT {{ {_circles(f"MATCH (record)-[:AUTHORED]->(paper) WHERE {RECENT} WITH id, paper AS middle")} }},
    COLLECT {{ {_circles(f"MATCH (record)-[own:AFFILIATED_WITH]->(middle) WHERE {_counts('own', 'record')}")} }}
"""


def conflicted(database: Database, applicants: Collection[str], organizations: Collection[str], since: int) -> set[str]:
    """Everyone with a conflict, the applicants included. `organizations` are the keys of further ones of theirs."""
    rows = database.read(CONFLICTED, applicants=list(applicants), organizations=list(organizations), since=since)
    return set(rows[0][0])


def paths(
    database: Database, applicants: Collection[str], people: list[str] | None, since: int
) -> list[dict[str, Any]]:
    """The shortest, latest path for each person, applicant and kind of conflict."""
    return [whole(row.data()) for row in database.read(PATHS, applicants=list(applicants), people=people, since=since)]


def circles(database: Database, ids: Collection[str], since: int) -> list[list[set[str]]]:
    """The groups of these people who may be one person, who share a paper, and who share an organization."""
    return [list(map(set, groups)) for groups in database.read(CIRCLES, ids=list(ids), since=since)[0]]
