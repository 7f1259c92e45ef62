"""Constraints, indexes, and the steps that bring an older graph up to date."""

from typing import TYPE_CHECKING

from convene.errors import ConveneError

if TYPE_CHECKING:
    from graph.database import Database

KEYS = {
    "Expert": "id",
    "Paper": "id",
    "Expertise": "key",
    "Venue": "key",
    "Organization": "key",
    "Dossier": "id",
    "Ledger": "name",
    "Network": "name",
}
"""The property that identifies a node of each label."""

MIGRATIONS = [
    [
        *(
            f"CREATE CONSTRAINT {label.lower()}_{key} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
            for label, key in KEYS.items()
        ),
        "CREATE INDEX expert_block IF NOT EXISTS FOR (n:Expert) ON n.block",
        "CREATE INDEX expert_orcid IF NOT EXISTS FOR (n:Expert) ON n.orcid",
    ],
]
"""The statements that lead from each version to the next. Each is safe to run twice."""

VERSION = len(MIGRATIONS)

READ_VERSION = "MATCH (network:Network) RETURN network.schema AS schema"
SET_VERSION = """
MERGE (network:Network {name: 'convene'})
ON CREATE SET network.revision = randomUUID()
SET network.schema = $version
"""


def migrate(database: "Database") -> None:
    rows = database.read(READ_VERSION)
    found = (rows[0]["schema"] or 0) if rows else 0
    if found > VERSION:
        raise ConveneError(
            f"This graph has schema version {found}, and this Convene knows only up to {VERSION}. Upgrade Convene."
        )
    for version, statements in enumerate(MIGRATIONS[found:], start=found + 1):
        # One transaction builds all indexes in a single pass over the store.
        with database.transaction() as transaction:
            for statement in statements:
                transaction.run(statement)
        database.write(SET_VERSION, version=version)
