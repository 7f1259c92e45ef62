"""How much the graph holds."""

from graph.database import Database

COUNTS = """
CALL () { MATCH (n:Paper) RETURN count(n) AS papers }
CALL () { MATCH (n:Expert) RETURN count(n) AS experts }
CALL () { MATCH ()-[r:AUTHORED]->() RETURN count(r) AS authorships }
CALL () { MATCH ()-[r:COAUTHORED]->() RETURN count(r) AS ties }
CALL () { MATCH (n:Expertise) RETURN count(n) AS expertise }
CALL () { MATCH (n:Organization) RETURN count(n) AS organizations }
CALL () { MATCH (n:Venue) RETURN count(n) AS venues }
CALL () { MATCH ()-[r:MAYBE_SAME_AS]->() RETURN count(r) AS likely_duplicates }
RETURN papers, experts, authorships, ties, expertise, organizations, venues, likely_duplicates
"""
SOURCES = "MATCH (dossier:Dossier) UNWIND dossier.sources AS source RETURN source, count(*) AS records"


def counts(database: Database) -> dict[str, int]:
    return dict(database.read(COUNTS)[0])


def records_by_source(database: Database) -> dict[str, int]:
    return {row["source"]: row["records"] for row in database.read(SOURCES)}
