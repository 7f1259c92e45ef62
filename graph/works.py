"""Reads the network as works, for the search index and for training."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from convene.works import Work
from graph.database import Database

BATCH = 5000
PROFILE_PREFIX = "\nprofile:"
"""Sets the id of a person's profile apart from every paper's, which holds no line break."""

REVISION = "MATCH (network:Network) RETURN network.revision"

DIGESTS = """
CALL () {
    MATCH (paper:Paper) RETURN paper.id AS id, paper.digest AS digest
    UNION ALL
    MATCH (expert:Expert) WHERE expert.digest IS NOT NULL RETURN $prefix + expert.id AS id, expert.digest AS digest
}
RETURN collect(id), collect(toString(digest))
"""

PAPERS = """
UNWIND $ids AS id
MATCH (paper:Paper {id: id})
RETURN collect([
    id, toString(paper.digest), coalesce(paper.title, ''), coalesce(paper.abstract, ''), paper.year,
    coalesce([(paper)-[:PUBLISHED_IN]->(venue) | venue.name][0], ''),
    [(paper)<-[authored:AUTHORED]-(expert) | [authored.position, expert.id]],
    [(paper)-[requires:REQUIRES]->(expertise) | [requires.rank, expertise.name]]
])
"""

PROFILES = """
UNWIND $ids AS id
MATCH (expert:Expert {id: id}) WHERE expert.digest IS NOT NULL
RETURN id, toString(expert.digest), coalesce(expert.biography, ''), coalesce(expert.skills, [])
"""


def revision(database: Database) -> str:
    """Takes a new value whenever the network changes."""
    return "".join(str(row[0]) for row in database.read(REVISION))


def digests(database: Database) -> dict[str, str]:
    return dict(zip(*database.read(DIGESTS, prefix=PROFILE_PREFIX)[0], strict=True))


def batches(database: Database, ids: Sequence[str]) -> Iterator[list[Work]]:
    """Neo4j reads the next batch while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(_read, database, ids[:BATCH])
        for start in range(BATCH, len(ids), BATCH):
            ready, coming = coming, thread.submit(_read, database, ids[start : start + BATCH])
            yield ready.result()
        yield coming.result()


def _read(database: Database, ids: Sequence[str]) -> list[Work]:
    people = [id.removeprefix(PROFILE_PREFIX) for id in ids if id.startswith(PROFILE_PREFIX)]
    papers = [
        Work(id, digest, title, abstract, year, venue, _in_order(members), _in_order(skills))
        for id, digest, title, abstract, year, venue, members, skills in database.read(PAPERS, ids=ids)[0][0]
    ]
    return papers + [profile(*row) for row in database.read(PROFILES, ids=people)]


def profile(expert: str, digest: str, biography: str, skills: list[str]) -> Work:
    return Work(PROFILE_PREFIX + expert, digest, "", biography, None, "", [expert], skills, is_profile=True)


def _in_order(ranked: list[tuple[int, str]]) -> list[str]:
    return [name for _, name in sorted(ranked)]


def by_id(database: Database, ids: Sequence[str]) -> dict[str, Work]:
    return {work.id: work for batch in batches(database, ids) for work in batch}
