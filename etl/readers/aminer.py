"""AMiner's DBLP citation network, from V12 on."""

from msgspec import Struct, field

from convene.records import Record
from etl.readers.people import author
from etl.readers.text import from_inverted_index, prefixed, year_in

TELLTALE_KEYS = frozenset({"_id", "n_citation", "fos", "indexed_abstract"})


class Person(Struct):
    id: str | int | None = None
    v13_id: str | None = field(default=None, name="_id")
    name: str | None = None
    org: str | None = None
    orcid: str | None = None


class Venue(Struct):
    raw: str | None = None
    name_d: str | None = None
    name: str | None = None


class Topic(Struct):
    name: str = ""
    w: float | None = None


class IndexedAbstract(Struct):
    words: dict[str, list[int]] | None = field(default=None, name="InvertedIndex")


class Paper(Struct):
    id: str | int | None = None
    v13_id: str | None = field(default=None, name="_id")
    authors: list[Person] | None = None
    title: str | None = None
    abstract: str | None = None
    indexed_abstract: IndexedAbstract | str | None = None
    year: int | str | None = None
    venue: Venue | str | None = None
    doi: str | None = None
    keywords: list[str | None] | None = None
    fos: list[Topic | str] | None = None

    def record(self) -> Record:
        topics = [Topic(topic) if isinstance(topic, str) else topic for topic in self.fos or ()]
        venue = self.venue if isinstance(self.venue, Venue) else Venue(self.venue)
        indexed = self.indexed_abstract.words if isinstance(self.indexed_abstract, IndexedAbstract) else None
        return Record(
            id=prefixed("aminer", _id(self)),
            authors=[
                author(person.name or "", _id(person), person.orcid or "", [person.org or ""], "aminer")
                for person in self.authors or ()
            ],
            title=self.title or "",
            abstract=self.abstract or from_inverted_index(indexed),
            year=year_in(str(self.year)),
            venue=venue.raw or venue.name_d or venue.name or "",
            doi=self.doi or "",
            skills=[
                *filter(None, self.keywords or ()),
                *(topic.name for topic in sorted(topics, key=lambda t: -(t.w or 0))),
            ],
        )


def _id(thing: Paper | Person) -> str:
    return thing.v13_id or ("" if thing.id is None else str(thing.id))
