"""Reads what the sources said, which the graph keeps beside what was derived from it."""

import zlib
from collections.abc import Collection, Iterable
from typing import Literal

from convene.records import Author
from graph.database import Database

Marks = Literal["digests", "keys", "handles", "experts", "terms"]
"""A dossier's lists of hashes. One scan of such a list finds the dossiers that a change reaches."""

COUNT = "MATCH (dossier:Dossier) RETURN count(dossier)"
DIGESTS = """
MATCH (dossier:Dossier) WITH dossier.sources AS sources, dossier.digests AS digests
UNWIND range(0, size(sources) - 1) AS index
WITH digests[index] AS digest WHERE sources[index] = $source
RETURN collect(digest)
"""
MARKED = """
MATCH (dossier:Dossier) WHERE any(mark IN dossier[$field] WHERE mark IN $marks) AND NOT dossier.id IN $known
RETURN collect(dossier.work)
"""
WORKS = "UNWIND $ids AS id MATCH (dossier:Dossier {id: id}) RETURN collect(dossier.work)"
ALL_WORKS = "MATCH (dossier:Dossier) WHERE NOT dossier.id IN $known RETURN collect(dossier.work)"
ENTRIES = "UNWIND $ids AS id MATCH (dossier:Dossier {id: id}) RETURN collect([id, dossier.entries])"
LEDGER_NAMES = "MATCH (ledger:Ledger) RETURN ledger.name AS name"
LEDGER_PAGE = "MATCH (ledger:Ledger {name: $name}) RETURN ledger.content AS content"
NAMESAKES = """
MATCH (expert:Expert) WHERE expert.block IN $blocks OR expert.orcid IN $orcids
RETURN collect([expert.id, expert.name, expert.orcid, [(expert)-[:AFFILIATED_WITH]->(place) | place.key]])
"""


def marks(texts: Iterable[str]) -> list[int]:
    """A collision only brings a dossier that was not needed."""
    return [zlib.crc32(text.encode()) >> 1 for text in texts]


def count(database: Database) -> int:
    return int(database.read(COUNT)[0][0])


def digests(database: Database, source: str) -> set[int]:
    return set(database.read(DIGESTS, source=source)[0][0])


def marked_works(database: Database, field: Marks, any_of: list[int], known: list[str]) -> list[str]:
    return list(database.read(MARKED, field=field, marks=any_of, known=known)[0][0])


def works(database: Database, ids: list[str]) -> list[str]:
    return list(database.read(WORKS, ids=ids)[0][0])


def all_works(database: Database, known: list[str]) -> list[str]:
    return list(database.read(ALL_WORKS, known=known)[0][0])


def entries(database: Database, ids: list[str]) -> dict[str, str]:
    return dict(database.read(ENTRIES, ids=ids)[0][0])


def ledger_names(database: Database) -> list[str]:
    return [row["name"] for row in database.read(LEDGER_NAMES)]


def ledger_page(database: Database, name: str) -> str | None:
    return next((row["content"] for row in database.read(LEDGER_PAGE, name=name)), None)


def namesakes(database: Database, blocks: Collection[str], orcids: Collection[str]) -> list[Author]:
    """Experts with the keys of their organizations."""
    rows = database.read(NAMESAKES, blocks=list(blocks), orcids=list(orcids))[0][0]
    return [Author(name, id, orcid or "", sorted(places)) for id, name, orcid, places in rows]
