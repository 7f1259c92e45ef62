"""What every format's reader yields, and the checks that all of it then passes."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from convene.records import Author, Profile, Record, Rejected
from etl.readers.text import MISSING, UNSTORABLE, distinct, doi_in, plain

MAX_AUTHORS = 20_000
MAX_ID_CHARACTERS = 500


class Fault(Struct):
    cause: str
    detail: str = ""


Entry = Record | Profile | Fault
Entries = Iterator[tuple[str, Entry]]
"""Each with its place in the file, such as "line 7"."""


def checked(entry: Entry, source: str, place: str) -> Record | Profile | Rejected:
    if isinstance(entry, Record):
        entry = _checked_record(entry)
    elif isinstance(entry, Profile):
        entry.biography = plain(entry.biography)
        if not (entry.person.name or entry.person.id) or not _are_usable_ids([entry.person.id]):
            entry = Fault("no usable name or id")
    if isinstance(entry, Fault):
        return Rejected(f"{source}, {place}", entry.cause, plain(entry.detail)[:200])
    entry.origin = _file_name(source)
    return entry


@lru_cache(maxsize=1)
def _file_name(path: str) -> str:
    return PurePath(path).name


def joined_by_id(entries: Entries) -> Entries:
    """Some tables give each member of a team a row of their own."""
    held: tuple[str, Record] | None = None
    for place, entry in entries:
        if held and isinstance(entry, Record) and entry.id == held[1].id and entry.title in {held[1].title, ""}:
            held[1].authors += entry.authors
            held[1].skills += entry.skills
            continue
        if held:
            yield held
        held = (place, entry) if isinstance(entry, Record) and entry.id else None
        if not held:
            yield place, entry
    if held:
        yield held


def _checked_record(record: Record) -> Record | Fault:
    record.title, record.abstract, record.venue = plain(record.title), plain(record.abstract), plain(record.venue)
    record.skills = record.skills and distinct(record.skills)
    record.doi = record.doi and doi_in(record.doi)
    record.authors = _distinct_authors(record.authors)
    if not record.authors:
        return Fault("no authors", record.title)
    if len(record.authors) > MAX_AUTHORS:
        return Fault(f"more than {MAX_AUTHORS:,} authors", record.title)
    if not (record.title or record.abstract or record.skills):
        return Fault("no title, abstract or skills", record.id)
    if record.id.strip() in MISSING:
        record.id = f"doi:{record.doi}" if record.doi else _content_id(record)
    if not _are_usable_ids([record.id] + [author.id for author in record.authors]):
        return Fault(f"an id is unprintable or longer than {MAX_ID_CHARACTERS} characters", record.title)
    return record


def _are_usable_ids(ids: list[str]) -> bool:
    joined = "".join(ids)
    return max(map(len, ids)) <= MAX_ID_CHARACTERS and (joined.isprintable() or not UNSTORABLE.search(joined))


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
