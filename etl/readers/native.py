"""Convene's own records, as JSON."""

import msgspec
from msgspec import Struct

from convene.records import Author, Record
from etl.readers.entries import Entry, Fault
from etl.readers.people import author
from etl.readers.text import distinct, plain, split_list, year_in


class NativeAuthor(Struct, gc=False):
    id: str | int | None = None
    name: str | None = None
    org: str | list[str] | None = None
    orcid: str | None = None


class NativeRecord(Struct, gc=False):
    id: str | int | None = None
    authors: list[NativeAuthor | str] | str | None = None
    title: str | None = None
    abstract: str | None = None
    year: int | float | str | None = None
    venue: str | None = None
    doi: str | None = None
    skills: list[str] | str | None = None


_decoder = msgspec.json.Decoder(NativeRecord)


def parse(line: str) -> Entry:
    try:
        native = _decoder.decode(line)
    except msgspec.ValidationError as error:
        return Fault("a field has the wrong type", str(error))
    except (msgspec.DecodeError, RecursionError) as error:
        return Fault("not valid JSON", str(error))
    return Record(
        id=_text(native.id),
        authors=[_author(member) for member in _listed(native.authors)],
        title=plain(native.title or ""),
        abstract=(native.abstract or "").strip(),
        year=year_in(_text(native.year)),
        venue=(native.venue or "").strip(),
        doi=native.doi or "",
        skills=split_list(native.skills) if isinstance(native.skills, str) else distinct(native.skills or ()),
    )


def _text(value: str | float | None) -> str:
    return "" if value is None else str(value)


def _listed(members: list[NativeAuthor | str] | str | None) -> list[NativeAuthor | str]:
    return [*split_list(members)] if isinstance(members, str) else members or []


def _author(member: NativeAuthor | str) -> Author:
    if isinstance(member, str):
        return author(member)
    orgs = [member.org] if isinstance(member.org, str) else member.org or ()
    return author(member.name or "", _text(member.id), member.orcid or "", orgs)
