"""Reads users' files, whatever their format. See docs/formats.md."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from convene.errors import InvalidInputError
from convene.records import Profile, Record, Rejected
from etl.readers import json_values
from etl.readers.entries import checked
from etl.readers.files import File, files_at
from etl.readers.formats import JsonFormat, entries_of
from etl.readers.spreadsheets import ROSTER, WORK

Item = Record | Profile | Rejected

_RELEASE = version("convene")
"""Another may read a line differently."""


class Line(Struct):
    """A line of JSON that is parsed only on demand."""

    fingerprint: int
    """Lines with the same one hold the same records."""
    items: Callable[[], list[Item]]


def read(path: Path, columns: Mapping[str, str] | None = None) -> Iterator[Item]:
    """Raises, perhaps after some records, unless all was read. `columns` maps fields to a table's own headers."""
    for each in read_lazily(path, columns):
        yield from each.items() if isinstance(each, Line) else [each]


def read_lazily(path: Path, columns: Mapping[str, str] | None = None) -> Iterator[Item | Line]:
    columns = {field.strip().lower(): header for field, header in (columns or {}).items()}
    fields = {**WORK.headers, **ROSTER.headers}
    if unknown := columns.keys() - fields:
        raise InvalidInputError(f"There is no field {min(unknown)!r} to map. Choose from {', '.join(fields)}.")
    for file in files_at(path):
        if json_values.has_one_a_line(file):
            yield from _lines(file, columns)
        else:
            yield from (checked(entry, file.name, place) for place, entry in entries_of(file, columns))


def _lines(file: File, columns: Mapping[str, str]) -> Iterator[Item | Line]:
    format, lines = JsonFormat(file, columns), enumerate(file.lines(), 1)

    def items(number: int, line: str) -> list[Item]:
        values = json_values.values_in_line(file, number, line)
        return [checked(entry, file.name, place) for place, entry in format.entries(values)]

    for number, line in lines:
        yield from items(number, line)
        if format.is_aminer is not None:
            break
    seed = xxh3_64_intdigest(repr((_RELEASE, columns, format.is_aminer)).encode())
    for number, line in lines:
        yield Line(xxh3_64_intdigest(line.encode(), seed), partial(items, number, line))
