"""Everyone in the network, a page at a time."""

from typing import Any

from graph.database import Database

EXPERTS_AFTER = """
MATCH (expert:Expert) WHERE expert.id > $id
WITH expert ORDER BY expert.id LIMIT $limit
RETURN expert.id AS id, expert.name AS name, expert.orcid AS orcid, coalesce(expert.available, true) AS available,
    COUNT { (expert)-[:AUTHORED]->() } AS paper_count
"""


def experts_after(database: Database, id: str, limit: int) -> list[dict[str, Any]]:
    return [row.data() for row in database.read(EXPERTS_AFTER, id=id, limit=limit)]
