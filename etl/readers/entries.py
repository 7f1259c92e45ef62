"""What every format's reader yields, and the checks that all of it then passes."""

from collections.abc import Iterator

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from convene.records import Author, Profile, Record, Rejected
from etl.readers.text import MISSING, doi_in

MAX_AUTHORS = 20_000


class Fault(Struct):
    cause: str
    detail: str = ""


Entry = Record | Profile | Fault
Entries = Iterator[tuple[int, Entry]]
"""Each with its line, row or ordinal in the file."""


def checked(entry: Entry, place: str) -> Record | Profile | Rejected:
    if isinstance(entry, Fault):
        return Rejected(place, entry.cause, entry.detail)
    if isinstance(entry, Profile):
        person = entry.person
        return entry if person.name or person.id else Rejected(place, "no name")
    entry.authors = _distinct_authors(entry.authors)
    if not entry.authors:
        return Rejected(place, "no authors", entry.title)
    if len(entry.authors) > MAX_AUTHORS:
        return Rejected(place, f"more than {MAX_AUTHORS:,} authors", entry.title)
    if not (entry.title or entry.abstract or entry.skills):
        return Rejected(place, "no title, abstract or skills", entry.id)
    entry.doi = entry.doi and doi_in(entry.doi)
    if entry.id in MISSING:
        entry.id = f"doi:{entry.doi}" if entry.doi else _content_id(entry)
    return entry


def _distinct_authors(authors: list[Author]) -> list[Author]:
    by_identity: dict[str, Author] = {}
    for author in authors:
        if identity := author.id or author.orcid or author.name:
            first = by_identity.setdefault(identity, author)
            if first is not author:
                first.orgs = list(dict.fromkeys(first.orgs + author.orgs))
    return list(by_identity.values())


def _content_id(record: Record) -> str:
    """Leaves out what a later export tends to add or correct, such as the abstract."""
    subject = record.title or record.abstract or ";".join(record.skills)
    members = sorted(author.id or author.name for author in record.authors)
    return "record:" + xxh3_64_hexdigest("\n".join([subject, str(record.year), *members]).casefold().encode())
