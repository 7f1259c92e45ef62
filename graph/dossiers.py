"""Reads what the sources said and the user decided, which the graph keeps beside what was derived from it."""

from collections.abc import Collection, Iterator, Sequence

from convene.records import Author
from graph.database import Database

BATCH = 10_000

IDS = "MATCH (dossier:Dossier) RETURN collect(dossier.id)"
ENTRIES = """
UNWIND $ids AS id MATCH (dossier:Dossier {id: id}) OPTIONAL MATCH (paper:Paper {id: id})
RETURN collect([id, dossier.entries, coalesce(paper.title, ''), coalesce(paper.abstract, '')])
"""
LEDGER = "MATCH (ledger:Ledger) RETURN collect([ledger.name, ledger.content])"
NAMESAKES = """
MATCH (expert:Expert) WHERE expert.block IN $blocks OR expert.orcid IN $orcids
RETURN collect([expert.id, expert.name, expert.orcid, [(expert)-[:AFFILIATED_WITH]->(place) | place.key]])
"""


def ids(database: Database) -> list[str]:
    return sorted(database.read(IDS)[0][0])


def entries(database: Database, ids: Sequence[str]) -> Iterator[tuple[str, str, str, str]]:
    """Each id with its entries as JSON and its paper's title and abstract. Sorted ids keep their order."""
    for start in range(0, len(ids), BATCH):
        yield from sorted(database.read(ENTRIES, ids=ids[start : start + BATCH])[0][0])


def ledger(database: Database) -> dict[str, str]:
    return dict(database.read(LEDGER)[0][0])


def namesakes(database: Database, blocks: Collection[str], orcids: Collection[str]) -> list[Author]:
    """Experts with the keys of their organizations."""
    rows = database.read(NAMESAKES, blocks=list(blocks), orcids=list(orcids))[0][0]
    return [Author(name, id, orcid or "", sorted(places)) for id, name, orcid, places in rows]
