"""Reads users' files, whatever their format."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from xopen import xopen

from convene.errors import InvalidInputError
from convene.records import Profile, Record, Rejected
from etl.readers import native
from etl.readers.entries import Fault, checked


def read(path: Path, columns: Mapping[str, str] | None = None) -> Iterator[Record | Profile | Rejected]:
    """Raises, perhaps after some records, unless the whole file was read."""
    try:
        with xopen(path, encoding="utf-8-sig", threads=0) as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    entry = native.parse(line)
                    if isinstance(entry, Fault) and not line.endswith("\n"):
                        raise EOFError("it ends inside a record")
                    yield checked(entry, f"{path.name}, line {number}")
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InvalidInputError(f"Cannot read {path}: {error}. Export or download it again.") from error
