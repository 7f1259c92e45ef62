"""Convene's own records, as JSON."""

from msgspec import Struct

from convene.records import Author, Record
from etl.readers.people import author, member, members
from etl.readers.text import keywords, year_in

PEOPLE_KEYS = frozenset({"authors", "members"})


class Person(Struct, gc=False):
    id: str | int | None = None
    name: str | None = None
    org: str | list[str] | None = None
    orcid: str | None = None

    def author(self) -> Author:
        orgs = [self.org] if isinstance(self.org, str) else self.org or ()
        return author(self.name or "", _text(self.id), self.orcid or "", orgs)


class Work(Struct, gc=False):
    id: str | int | None = None
    authors: list[Person | str | int] | str | None = None
    members: list[Person | str | int] | str | None = None
    title: str | None = None
    abstract: str | None = None
    year: int | float | str | None = None
    venue: str | None = None
    doi: str | None = None
    skills: list[str] | str | None = None
    keywords: list[str] | str | None = None

    def record(self) -> Record:
        people = self.authors or self.members or []
        skills = self.skills or self.keywords or []
        return Record(
            id=_text(self.id),
            authors=members(people)
            if isinstance(people, str)
            else [person.author() if isinstance(person, Person) else member(str(person)) for person in people],
            title=self.title or "",
            abstract=self.abstract or "",
            year=year_in(_text(self.year)),
            venue=self.venue or "",
            doi=self.doi or "",
            skills=keywords(skills) if isinstance(skills, str) else skills,
        )


def _text(value: str | float | None) -> str:
    return "" if value is None else str(value)
