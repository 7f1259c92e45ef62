"""The papers that a model has yet to label."""

from typing import NamedTuple

from graph.database import Database

UNLABELLED = """
MATCH (paper:Paper)
WHERE coalesce(paper.labelledBy, '') <> $model AND coalesce(paper.title, paper.abstract) IS NOT NULL
RETURN paper.id AS id, coalesce(paper.title, ''), coalesce(paper.abstract, '') ORDER BY id
"""


class Unlabelled(NamedTuple):
    id: str
    title: str
    abstract: str


def papers_to_label(database: Database, model: str) -> list[Unlabelled]:
    return [Unlabelled(*row) for row in database.read(UNLABELLED, model=model)]
