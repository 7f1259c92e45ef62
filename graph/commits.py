"""Tells a reader whether a commit fell among its queries.

Neo4j gives no snapshots, and shows a commit while it is half applied. What is missing from a result then leaves no
trace, and what is missing may be a conflict of interest. So the writer announces each commit before it begins.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from graph.changed import NetworkChangedError
from graph.database import Database

LONGEST_MILLISECONDS = 30_000
"""An older announcement is that of a writer who was killed."""

ANNOUNCE = "CREATE (notice:ConveneCommit {id: randomUUID(), since: timestamp()}) RETURN notice.id"
WITHDRAW = "MATCH (notice:ConveneCommit) WHERE $notice IS NULL OR notice.id = $notice DELETE notice"
IS_ANNOUNCED = f"EXISTS {{ MATCH (notice:ConveneCommit) WHERE notice.since > timestamp() - {LONGEST_MILLISECONDS} }}"
# A commit that neither query finds announced lies between their readings of the revision, or outside both.
BEFORE = f"MATCH (network:Network) WITH network.revision AS revision RETURN revision, {IS_ANNOUNCED}"
AFTER = f"WITH {IS_ANNOUNCED} AS is_announced MATCH (network:Network) RETURN network.revision, is_announced"


@contextmanager
def between_commits(database: Database) -> Iterator[None]:
    """Raises unless all reads in the block saw one revision, whole."""
    ((revision, is_announced),) = database.read(BEFORE)
    if is_announced:
        raise NetworkChangedError
    yield
    if tuple(database.read(AFTER)[0]) != (revision, False):
        raise NetworkChangedError
