"""Opens what a path holds (a file, a folder or an archive) as streams that stay within the limits."""

import io
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

from xopen import xopen

from convene.errors import InvalidInputError

MAX_RECORD_CHARACTERS = 32_000_000
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 100_000_000
HEAD_BYTES = 1 << 18

_DATA_FILE = re.compile(
    r"(?!readme|licen[cs]e|~\$).*\."
    r"(jsonl?|ndjson|[ct]sv|txt|bib(tex)?|ris|ciw|isi|nbib|xml|xls[xmb]?|ods|parquet|gz|tgz|bz2|xz|zst|zip)",
    re.IGNORECASE,
)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Left around text that was pasted from a chat.
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def unreadable(name: str, cause: object, remedy: str = "Export or download it again.") -> InvalidInputError:
    return InvalidInputError(f"Cannot read {name}: {str(cause).rstrip('.')}. {remedy}")


@contextmanager
def library_errors(name: str) -> Iterator[None]:
    """Each decompressor and workbook format has exceptions of its own for a damaged file."""
    try:
        yield
    except InvalidInputError:
        raise
    except Exception as error:
        raise unreadable(name, f"it is damaged or cut short ({error})") from error


class _Bounded(io.RawIOBase):
    def __init__(self, name: str, stream: IO[bytes], allowed_bytes: int) -> None:
        self._name, self._stream, self._left = name, stream, allowed_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with library_errors(self._name):
            data = self._stream.read(len(buffer))
        self._left -= len(data)
        if self._left < 0:
            raise _expands_too_much(self._name)
        buffer[: len(data)] = data
        return len(data)


class File:
    """Can be read once. Its head tells the format beforehand."""

    def __init__(self, name: str, stream: IO[bytes], allowed_bytes: int) -> None:
        self.name = name
        self.binary = io.BufferedReader(_Bounded(name, stream, allowed_bytes), HEAD_BYTES)
        self.start = self.binary.peek()
        self._text = io.TextIOWrapper(self.binary, encoding="utf-8-sig")

    @cached_property
    def head(self) -> str:
        return _FENCE.sub("", re.sub(r"\r\n?", "\n", self.start.decode("utf-8-sig", errors="replace")))

    def lines(self) -> Iterator[str]:
        with self._decoding():
            while line := self._text.readline(MAX_RECORD_CHARACTERS + 1):
                self.check_record_size(len(line))
                # Exports that were joined keep their byte order marks.
                yield "\n" if _FENCE.match(line) else line.removeprefix("\ufeff")

    def chunk(self, characters: int) -> str:
        """Ends where a line does, if one ends soon."""
        with self._decoding():
            return self._text.read(characters) + self._text.readline(HEAD_BYTES)

    def check_record_size(self, characters: int) -> None:
        if characters > MAX_RECORD_CHARACTERS:
            cause = f"a record is longer than {MAX_RECORD_CHARACTERS:,} characters"
            raise unreadable(self.name, cause, "Shorten it, or put each record on a line of its own.")

    def cut_short(self) -> InvalidInputError:
        return unreadable(self.name, "it ends in the middle of a record")

    def not_utf8(self) -> InvalidInputError:
        return unreadable(self.name, "it is not UTF-8 text", 'Save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx).')

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            raise self.cut_short() if error.reason == "unexpected end of data" else self.not_utf8() from error


def files_at(path: Path) -> Iterator[File]:
    if not path.exists():
        raise unreadable(str(path), "there is no such file or folder", "Check the path.")
    found = False
    for member in _data_files(path) if path.is_dir() else [path]:
        for file in _unpacked(member):
            found = True
            yield file
    if not found:
        raise unreadable(str(path), "it holds no data files", "Name the file itself if its ending is unusual.")


def _data_files(folder: Path) -> Iterator[Path]:
    # Unlike rglob, this fails on a folder that it may not list, so that the read does not pass for complete.
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink() and not path.name.startswith("."):
            yield from _data_files(path)
        elif _is_data(path.name):
            yield path


def _is_data(name: str) -> bool:
    path = PurePath(name)
    return not any(part.startswith(".") for part in path.parts) and bool(_DATA_FILE.fullmatch(path.name))


def allowed_bytes(path: Path) -> int:
    """How much a compressed file may hold."""
    return max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size)


def _unpacked(path: Path) -> Iterator[File]:
    name = str(path)
    allowed = allowed_bytes(path)
    try:
        stream = xopen(path, "rb", threads=0)
    except OSError as error:
        raise unreadable(name, error.strerror, "Check the file and its permissions.") from error
    with stream, library_errors(name):
        file = File(name, stream, allowed)
        if file.start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > allowed:
                    raise _expands_too_much(name)
                if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                    for member in filter(_is_data, sorted(archive.namelist())):
                        yield File(f"{name}/{member}", archive.open(member), allowed)
                    return
        if file.start[257:262] == b"ustar":
            with tarfile.open(fileobj=file.binary, mode="r|") as tar:
                for entry in tar:
                    if _is_data(entry.name) and entry.isfile() and (content := tar.extractfile(entry)):
                        yield File(f"{name}/{entry.name}", content, allowed)
            return
        yield file


def _expands_too_much(name: str) -> InvalidInputError:
    return unreadable(name, f"it expands to more than {MAX_EXPANSION} times its size", "Unpack it first.")
