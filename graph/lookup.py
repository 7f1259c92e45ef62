"""Finds the people and organizations that a request names, and reads what constraints ask about people."""

from collections.abc import Collection
from typing import Any, NamedTuple

from graph.changed import whole
from graph.database import Database
from graph.evidence import current_organizations

NAMESAKE = f"""{{
    id: expert.id, name: expert.name, orcid: expert.orcid, paper_count: expert.papers,
    organizations: {current_organizations("expert", "name")}
}}"""

KNOWN = "UNWIND $ids AS id MATCH (expert:Expert {id: id}) RETURN collect([id, expert.name])"

NAMESAKES = f"""
CALL () {{
    MATCH (expert:Expert {{id: $id}}) RETURN expert
  UNION
    MATCH (expert:Expert {{orcid: $orcid}}) RETURN expert
  UNION
    UNWIND $blocks AS block MATCH (expert:Expert) WHERE expert.block STARTS WITH block RETURN expert
}}
RETURN {NAMESAKE} AS person, [(expert)-[:MAYBE_SAME_AS]-(twin) | twin.id] AS twins
ORDER BY expert.papers DESC, expert.id
"""

ORGANIZATIONS = """
OPTIONAL MATCH (exact:Organization {key: $key})
RETURN CASE WHEN exact IS NOT NULL THEN [[exact.key, exact.name]] ELSE COLLECT {
    MATCH (like:Organization) WHERE toLower(like.name) CONTAINS toLower($text)
    RETURN [like.key, like.name] ORDER BY COUNT { (like)<-[:AFFILIATED_WITH]-() } DESC, like.key LIMIT 10
} END
"""

ORGANIZATION_NAMES = "UNWIND $keys AS key MATCH (place:Organization {key: key}) RETURN collect([place.name, key])"

FACT_COLUMNS = f"""
    collect(coalesce(expert.available, true)),
    collect(coalesce(expert.firstYear, 0)), collect(coalesce(expert.lastYear, 0)),
    collect(CASE WHEN $with_organizations THEN {current_organizations("expert", "key")} ELSE [] END)
"""

FACTS = f"UNWIND $ids AS id MATCH (expert:Expert {{id: id}}) RETURN collect(id), [{FACT_COLUMNS}]"

EVERYONE = "MATCH (expert:Expert) WITH expert ORDER BY expert.papers DESC, expert.id RETURN collect(expert.id)"


class Facts(NamedTuple):
    is_available: bool
    first_year: int
    last_year: int
    """Both are 0 for a person without a dated paper."""
    organizations: list[str]
    """The keys of the latest ones."""


def names(database: Database, ids: Collection[str]) -> dict[str, str]:
    """Leaves out those who are not in the network."""
    return dict(whole(database.read(KNOWN, ids=list(ids))[0][0])) if ids else {}


def namesakes(database: Database, id: str, orcid: str, blocks: list[str]) -> list[tuple[dict[str, Any], list[str]]]:
    """Those with the id, the ORCID or a name block that starts so, each with the ids of their likely duplicates."""
    return [whole((person, twins)) for person, twins in database.read(NAMESAKES, id=id, orcid=orcid, blocks=blocks)]


def organizations(database: Database, key: str, text: str) -> dict[str, str]:
    """Names by key: the one with this key, or else the largest few whose names hold the text."""
    return dict(whole(database.read(ORGANIZATIONS, key=key, text=text)[0][0]))


def organization_keys(database: Database, keys: list[str]) -> dict[str, str]:
    """These keys, by their organizations' names."""
    return dict(whole(database.read(ORGANIZATION_NAMES, keys=keys)[0][0]))


def facts(database: Database, ids: Collection[str], with_organizations: bool) -> dict[str, Facts]:
    """Leaves out those who are not in the network."""
    return facts_by_id(*database.read(FACTS, ids=list(ids), with_organizations=with_organizations)[0])


def facts_by_id(ids: list[str], columns: list[list[Any]]) -> dict[str, Facts]:
    return dict(zip(ids, map(Facts, *columns), strict=True))


def everyone(database: Database) -> list[str]:
    return list(database.read(EVERYONE)[0][0])
