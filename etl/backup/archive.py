"""The backup file: a ZIP archive, so that every byte is under a checksum and any tool can look inside."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from convene.errors import ConveneError, InvalidInputError
from convene.shelf import Shelf, replacing
from etl.network.model import Corrections, Entry
from etl.readers.files import allowed_bytes
from etl.sources import Source

FORMAT = 1
"""Raise it when an older Convene would misread a backup, and go on reading the older formats."""
HEADER, ENTRIES = "convene-backup.json", "entries.jsonl"


class Decisions(Struct):
    """The ledger's pages that do not follow from the entries."""

    corrections: Corrections = msgspec.field(default_factory=Corrections)
    sources: dict[str, Source] = {}
    unreadable: dict[str, int] = {}


class Versioned(Struct):
    format: int


class Header(Versioned):
    made: datetime
    records: int
    decisions: Decisions
    files: list[str]
    """ZIP's own list of members has no checksum."""


def write(path: Path, entries: Iterable[Entry], decisions: Decisions, shelves: Iterable[Shelf]) -> Header:
    """An earlier backup at `path` stays until this one is whole."""
    if not path.parent.is_dir():
        raise InvalidInputError(f"There is no folder {path.parent}. Make it, or choose another place.")
    if path.exists() and not _is_backup(path):
        raise InvalidInputError(f"{path} exists, and is not a backup. Choose another name.")
    encode, records = msgspec.json.Encoder().encode, 0
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(ENTRIES, "w", force_zip64=True) as lines:
            for entry in entries:
                lines.write(encode(entry) + b"\n")
                records += 1
        for shelf in shelves:
            with shelf.lock():
                for name, member in _files_of(shelf):
                    archive.write(member, name, zipfile.ZIP_STORED)  # Weights hardly compress.
        header = Header(FORMAT, datetime.now(UTC).replace(microsecond=0), records, decisions, archive.namelist())
        archive.writestr(HEADER, encode(header))
    return header


class Archive:
    """A backup that has been checked to its last byte."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        if HEADER not in archive.namelist():
            raise ValueError(f"it lacks {HEADER}")
        if sum(member.file_size for member in archive.infolist()) > allowed_bytes(path):
            raise ValueError("it expands far more than a backup does")
        if msgspec.json.decode(text := archive.read(HEADER), type=Versioned).format > FORMAT:
            raise ConveneError(f"{path} is from a newer Convene. Upgrade Convene to restore it.")
        self.header = msgspec.json.decode(text, type=Header)
        if [*self.header.files, HEADER] != archive.namelist() or archive.testzip():
            raise ValueError("a checksum is wrong")
        if any(".." in PurePosixPath(name).parts for name in self.header.files):
            raise ValueError("it names a file outside the home")
        with archive.open(ENTRIES) as lines:
            self.entries = list(map(msgspec.json.Decoder(Entry).decode, lines))

    def unpack(self, shelf: Shelf) -> None:
        """Leaves the shelf as the backup has it, which may be empty."""
        names = [name for name in self.header.files if name.startswith(f"{shelf.folder.name}/")]
        if not names:
            shelf.clear()
            return
        with shelf.publishing() as folder:
            for name in names:
                target = folder / PurePosixPath(name).relative_to(shelf.folder.name)
                target.parent.mkdir(parents=True, exist_ok=True)
                with self._archive.open(name) as member, target.open("wb") as copy:
                    shutil.copyfileobj(member, copy)


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    if not path.is_file():
        raise InvalidInputError(f"There is no file {path}. Check the path.")
    with path.open("rb") as file:
        try:
            archive = Archive(path, zipfile.ZipFile(file))
        except ConveneError:
            raise
        except Exception as error:  # zipfile and zlib have a dozen kinds for a damaged file.
            raise InvalidInputError(
                f"{path} is damaged or not a Convene backup ({error}). Nothing was changed. Use another copy."
            ) from error
        yield archive


def _files_of(shelf: Shelf) -> Iterator[tuple[str, Path]]:
    if folder := shelf.current():
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            yield f"{shelf.folder.name}/{path.relative_to(folder).as_posix()}", path


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return HEADER in archive.namelist()
