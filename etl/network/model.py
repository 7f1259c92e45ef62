"""What the graph is derived from. A dossier is the entries about one piece of work, and an outline is made of them."""

from typing import NamedTuple

from msgspec import Struct

from convene.records import Author, Profile, Record

UNNAMED_SOURCE = "files"


class Labels(Struct):
    model: str
    areas: list[str]


class Entry(Struct, omit_defaults=True):
    """What one source says about one paper, or one row of its roster."""

    source: str
    digest: int
    """Of the item as it was read, to tell at a glance whether it has changed."""
    item: Record | Profile
    labels: Labels | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.source, item_id(self.item)


class Outline(Struct, omit_defaults=True):
    """All that a paper or a roster row adds to its people, without its text."""

    id: str
    authors: list[Author]
    experts: list[str]
    """The expert that each author is."""
    aliases: list[str] = []
    """Its ids in other sources."""
    year: int | None = None
    topics: dict[str, str] = {}
    """Keys with their spellings, the most important first."""
    profile: Profile | None = None

    @property
    def team(self) -> list[str]:
        return list(dict.fromkeys(self.experts))


class Edit(Struct, omit_defaults=True):
    """What the user has set for a person. None leaves a field to the sources."""

    name: str | None = None
    orcid: str | None = None
    orgs: list[str] | None = None
    skills: list[str] | None = None
    biography: str | None = None
    available: bool | None = None


class Corrections(Struct):
    edits: dict[str, Edit] = {}
    pins: dict[str, str] = {}
    """The expert whom a source's id or a single authorship stands for."""
    apart: list[tuple[str, str]] = []
    """Pairs of experts who are known to be two people."""
    salt: str = ""
    erased: list[str] = []
    """Salted hashes of whatever identifies an erased person."""


class State(NamedTuple):
    """The loaded part of the network, as it is stored or as it will be."""

    works: dict[str, Outline]
    entries: dict[str, list[Entry]]
    corrections: Corrections


def item_id(item: Record | Profile) -> str:
    if isinstance(item, Record):
        return item.id
    person = item.person
    return "\t".join(["roster", person.id or person.orcid or "\t".join([person.name, *person.orgs[:1]])])
