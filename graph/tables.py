"""The graph as plain tables, so that a part of it can be derived in memory, compared and written."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Protocol

from graph.schema import KEYS

Row = tuple[Any, ...]
"""The values of a table's columns, in order. None stands for an absent property."""


@dataclass(frozen=True, eq=False)
class Nodes:
    label: str
    columns: str
    """Properties besides the key, as the bulk importer's header names them."""

    @property
    def key(self) -> str:
        return KEYS[self.label]


@dataclass(frozen=True, eq=False)
class Links:
    """Relationships, filed under the node from whose data they are derived."""

    type: str
    owner: Nodes
    other: Nodes
    columns: str = ""
    incoming: bool = False


EXPERTISE = Nodes("Expertise", "name")
VENUE = Nodes("Venue", "name")
ORGANIZATION = Nodes("Organization", "name")
EXPERT = Nodes(
    "Expert",
    "name orcid block papers:long firstYear:long lastYear:long available:boolean biography skills:string[] digest",
)
PAPER = Nodes("Paper", "title abstract year:long doi labelledBy digest")
DOSSIER = Nodes("Dossier", "entries sources:string[]")
LEDGER = Nodes("Ledger", "content")
NETWORK = Nodes("Network", "year:long")

AUTHORED = Links("AUTHORED", PAPER, EXPERT, "position:long", incoming=True)
REQUIRES = Links("REQUIRES", PAPER, EXPERTISE, "rank:long")
PUBLISHED_IN = Links("PUBLISHED_IN", PAPER, VENUE)
HAS_EXPERTISE = Links("HAS_EXPERTISE", EXPERT, EXPERTISE, "weight:long")
AFFILIATED_WITH = Links("AFFILIATED_WITH", EXPERT, ORGANIZATION, "lastYear:long")
COAUTHORED = Links("COAUTHORED", EXPERT, EXPERT, "papers:long strength:double firstYear:long lastYear:long")
MAYBE_SAME_AS = Links("MAYBE_SAME_AS", EXPERT, EXPERT, "reason")

PUBLIC_NODES = [EXPERTISE, VENUE, ORGANIZATION, EXPERT, PAPER]
BOOKKEEPING = [DOSSIER, LEDGER, NETWORK]
LINKS = [AUTHORED, REQUIRES, PUBLISHED_IN, HAS_EXPERTISE, AFFILIATED_WITH, COAUTHORED, MAYBE_SAME_AS]


class Rows(Protocol):
    """Takes a part of the graph as it is derived."""

    def add_node(self, table: Nodes, key: str, row: Row) -> None: ...

    def add_links(self, table: Links, owner: str, rows: dict[str, Row]) -> None:
        """`rows` is by the other node's key."""


class Nowhere:
    def add_node(self, table: Nodes, key: str, row: Row) -> None:
        pass

    def add_links(self, table: Links, owner: str, rows: dict[str, Row]) -> None:
        pass


@dataclass
class Subgraph:
    nodes: defaultdict[Nodes, dict[str, Row]] = field(default_factory=lambda: defaultdict(dict))
    """By key."""
    links: defaultdict[Links, dict[str, dict[str, Row]]] = field(default_factory=lambda: defaultdict(dict))
    """By the owner's key, then by the other node's."""

    def add_node(self, table: Nodes, key: str, row: Row) -> None:
        self.nodes[table][key] = row

    def add_links(self, table: Links, owner: str, rows: dict[str, Row]) -> None:
        if (held := self.links[table].setdefault(owner, rows)) is not rows:
            held.update(rows)
