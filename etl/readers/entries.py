"""What every format's reader yields, and the checks that all of it then passes."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from convene.records import Author, Profile, Record, Rejected
from etl.readers.files import MAX_RECORD_CHARACTERS
from etl.readers.text import MAX_TEXT_CHARACTERS, MISSING, UNSTORABLE, distinct, doi_in, plain

MAX_AUTHORS = 20_000
MAX_ID_CHARACTERS = 500
TOO_LONG = f"over {MAX_TEXT_CHARACTERS:,} characters of text, or {MAX_RECORD_CHARACTERS:,} of addresses"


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
        entry = _checked_profile(entry)
    if isinstance(entry, Fault):
        return Rejected(f"{source}, {place}", entry.cause, plain(entry.detail[:2000])[:200])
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


def _checked_profile(profile: Profile) -> Profile | Fault:
    if _is_too_long([profile.biography, *profile.skills], [profile.person]):
        return Fault(TOO_LONG, profile.person.name)
    profile.biography = plain(profile.biography)
    if not (profile.person.name or profile.person.id) or not are_usable_ids([profile.person.id]):
        return Fault("no usable name or id")
    return profile


def _checked_record(record: Record) -> Record | Fault:
    if _is_too_long([record.title, record.abstract, record.venue, *record.skills], record.authors):
        return Fault(TOO_LONG, record.title)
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
    if not are_usable_ids([record.id] + [author.id for author in record.authors]):
        return Fault(f"an id is unprintable or longer than {MAX_ID_CHARACTERS} characters", record.title)
    return record


def _is_too_long(texts: list[str], people: list[Author]) -> bool:
    """An address that a file gives once is stored with each of its people."""
    addresses = sum([len(org) for person in people for org in person.orgs])
    return sum(map(len, texts)) > MAX_TEXT_CHARACTERS or addresses > MAX_RECORD_CHARACTERS


def are_usable_ids(ids: list[str]) -> bool:
    joined = "".join(ids)
    return max(map(len, ids)) <= MAX_ID_CHARACTERS and (joined.isprintable() or not UNSTORABLE.search(joined))


def _distinct_authors(authors: list[Author]) -> list[Author]:
    by_identity: dict[str, Author] = {}
    further_orgs: dict[str, list[str]] = {}
    for author in authors:
        if identity := author.id or author.orcid or author.name:
            first = by_identity.setdefault(identity, author)
            if first is not author:
                further_orgs.setdefault(identity, []).extend(author.orgs)
    for identity, orgs in further_orgs.items():
        by_identity[identity].orgs = list(dict.fromkeys(by_identity[identity].orgs + orgs))
    return list(by_identity.values())


def _content_id(record: Record) -> str:
    """Leaves out what a later export tends to add or correct, such as the abstract."""
    subject = record.title or record.abstract or ";".join(record.skills)
    members = sorted(author.id or author.name for author in record.authors)
    return "record:" + xxh3_64_hexdigest("\n".join([subject, str(record.year), *members]).casefold().encode())
