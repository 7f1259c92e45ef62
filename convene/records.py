"""What a source says, before people and papers are resolved. Every reader yields these."""

from msgspec import Struct


class Author(Struct, omit_defaults=True):
    name: str = ""
    id: str = ""
    """The source's id for this person, or empty. A native id is the expert's id, unchanged."""
    orcid: str = ""
    orgs: list[str] = []
    family: str = ""
    """The family name, where the source marks it."""


class Record(Struct, omit_defaults=True, tag=True):
    """A past piece of team work: a paper, a grant, a project."""

    id: str
    authors: list[Author]
    title: str = ""
    abstract: str = ""
    year: int | None = None
    venue: str = ""
    doi: str = ""
    skills: list[str] = []
    """Stated skills and keywords, the most important first."""
    authors_cut_short: bool = False
    """The source capped the author list, so an absent author proves nothing."""
    origin: str = ""
    """The name of its file. Two ids in one file are two papers, however alike they look."""


class Profile(Struct, omit_defaults=True, tag=True):
    """A row of a roster: a person, with or without papers."""

    person: Author
    skills: list[str] = []
    biography: str = ""
    available: bool | None = None
    origin: str = ""


class Rejected(Struct):
    """A record that cannot be loaded, while the rest of its file can."""

    place: str
    """The file and the line or row."""
    cause: str
    """Alike for all records with this fault, so that a summary can count by it."""
    detail: str = ""
