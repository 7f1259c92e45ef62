"""OpenAlex's works, from its API, its snapshot or its CSV export."""

from collections.abc import Mapping

from msgspec import Struct

from convene.records import Author, Record
from etl.readers.entries import Entry, Fault
from etl.readers.people import author
from etl.readers.tables import Layout
from etl.readers.text import from_inverted_index, in_columns, prefixed, split_list, year_in

AUTHORS_IN_A_LIST_REPLY = 100
LEAST_SCORE = 0.4
"""OpenAlex tags works with keywords and concepts that barely apply, and gives those a low score."""

LAYOUT = Layout(
    {
        "id": (),
        "title": ("title", "display_name"),
        "abstract": (),
        "publication_year": (),
        "venue": ("primary_location.source.display_name",),
        "doi": (),
        "is_retracted": (),
        "names": ("authorships.author.display_name",),
        "ids": ("authorships.author.id",),
        "orcids": ("authorships.author.orcid",),
        "topics": ("topics.display_name", "primary_topic.display_name"),
        "keywords": ("keywords.display_name",),
    },
    [{"title", "names", "publication_year"}, {"title", "names", "ids"}],
)


class Named(Struct, omit_defaults=True):
    id: str | None = None
    display_name: str | None = None
    keyword: str | None = None
    """In place of the name, in the snapshots of 2023."""
    orcid: str | None = None
    score: float | None = None


class Authorship(Struct):
    author: Named | None = None
    raw_author_name: str | None = None
    institutions: list[Named | None] | None = None
    raw_affiliation_strings: list[str] | None = None

    def person(self) -> Author:
        known = self.author or Named()
        orgs = _names(self.institutions) or self.raw_affiliation_strings or ()
        name = known.display_name or self.raw_author_name or ""
        return author(name, short_id(known.id), known.orcid or "", orgs, "openalex")


class Location(Struct):
    source: Named | None = None


class Work(Struct):
    id: str | None = None
    doi: str | None = None
    title: str | None = None
    display_name: str | None = None
    abstract: str | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None
    publication_year: int | None = None
    primary_location: Location | None = None
    authorships: list[Authorship] | None = None
    is_authors_truncated: bool | None = None
    is_retracted: bool | None = None
    topics: list[Named | None] | None = None
    keywords: list[Named | None] | None = None
    concepts: list[Named | None] | None = None

    @property
    def may_lack_authors(self) -> bool:
        if self.is_authors_truncated is None:
            return len(self.authorships or ()) == AUTHORS_IN_A_LIST_REPLY
        return self.is_authors_truncated

    def record(self) -> Entry:
        title = self.title or self.display_name or ""
        if self.is_retracted:
            return Fault("retracted", title)
        source = self.primary_location.source if self.primary_location else None
        return Record(
            id=prefixed("openalex", short_id(self.id)),
            authors=[authorship.person() for authorship in self.authorships or ()],
            title=title,
            abstract=self.abstract or from_inverted_index(self.abstract_inverted_index),
            year=year_in(str(self.publication_year)),
            venue=(source and source.display_name) or "",
            doi=self.doi or "",
            skills=_names(self.topics) + _names(self.keywords) or _names(self.concepts),
            authors_cut_short=self.may_lack_authors,
        )


def short_id(url: str | None) -> str:
    return (url or "").rpartition("/")[2]


def _names(things: list[Named | None] | None) -> list[str]:
    fitting = [thing for thing in things or () if thing and (thing.score is None or thing.score >= LEAST_SCORE)]
    return [name for thing in fitting if (name := thing.display_name or thing.keyword)]


def row_record(cells: Mapping[str, str]) -> Entry:
    names = in_columns(cells["names"], "|")
    ids, orcids = (
        values if len(values := cells[field].split("|")) == len(names) else [""] * len(names)
        for field in ("ids", "orcids")
    )
    return Work(
        id=cells["id"],
        doi=cells["doi"],
        title=cells["title"],
        abstract=cells["abstract"],
        publication_year=year_in(cells["publication_year"]),
        primary_location=Location(Named(display_name=cells["venue"])),
        authorships=[
            Authorship(Named(id, name, orcid=orcid)) for id, name, orcid in zip(ids, names, orcids, strict=True)
        ],
        is_retracted=cells["is_retracted"].lower() == "true",
        topics=[Named(display_name=name) for name in split_list(f"{cells['topics']}|{cells['keywords']}", "|")],
    ).record()
