"""Reads users' files, whatever their format. See docs/formats.md."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from convene.errors import InvalidInputError
from convene.records import Profile, Record, Rejected
from etl.readers.entries import checked
from etl.readers.files import files_at
from etl.readers.formats import entries_of
from etl.readers.spreadsheets import ROSTER, WORK


def read(path: Path, columns: Mapping[str, str] | None = None) -> Iterator[Record | Profile | Rejected]:
    """Raises, perhaps after some records, unless all was read. `columns` maps fields to a table's own headers."""
    columns = {field.strip().lower(): header for field, header in (columns or {}).items()}
    fields = {**WORK.headers, **ROSTER.headers}
    if unknown := columns.keys() - fields:
        raise InvalidInputError(f"There is no field {min(unknown)!r} to map. Choose from {', '.join(fields)}.")
    for file in files_at(path):
        for place, entry in entries_of(file, columns):
            yield checked(entry, file.name, place)
