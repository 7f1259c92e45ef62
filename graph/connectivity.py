"""Who may be proposed, and how candidates are connected. Results come as columns, which cost less than rows."""

from collections.abc import Sequence
from typing import NamedTuple

from graph.database import Database

AVAILABILITY = """
UNWIND $ids AS id
MATCH (expert:Expert {id: id})
RETURN collect(id), collect(coalesce(expert.available, true))
"""

DIRECT_TIES = """
UNWIND $ids AS id
MATCH (expert:Expert {id: id})
WITH collect(expert) AS experts
UNWIND experts AS first
MATCH (first)-[tie:COAUTHORED]->(second) WHERE second IN experts
RETURN collect(first.id), collect(second.id), collect(tie.papers), collect(tie.strength),
       collect(coalesce(tie.lastYear, 0))
"""

# One hop, grouped by the person in the middle: the pairs are far cheaper to make from that than to match.
GO_BETWEENS = """
UNWIND range(0, size($ids) - 1) AS number
MATCH (:Expert {id: $ids[number]})-[:COAUTHORED]-(middle)
WITH middle, collect(number) AS known WHERE size(known) > 1
RETURN collect(middle.id), collect(known)
"""


class DirectTies(NamedTuple):
    """One entry for each pair. People are numbered by their place in the ids asked for."""

    firsts: list[int]
    seconds: list[int]
    papers: list[int]
    strengths: list[float]
    last_years: list[int]


def availability(database: Database, ids: Sequence[str]) -> dict[str, bool]:
    """Leaves out those who are not in the network."""
    return dict(zip(*database.read(AVAILABILITY, ids=ids)[0], strict=True))


def direct_ties(database: Database, ids: Sequence[str]) -> DirectTies:
    firsts, seconds, *measures = database.read(DIRECT_TIES, ids=ids)[0]
    number = {id: place for place, id in enumerate(ids)}
    return DirectTies([number[id] for id in firsts], [number[id] for id in seconds], *measures)


def go_betweens(database: Database, ids: Sequence[str]) -> dict[str, list[int]]:
    """Everyone who has worked with several of these people, and with which."""
    return dict(zip(*database.read(GO_BETWEENS, ids=ids)[0], strict=True))
