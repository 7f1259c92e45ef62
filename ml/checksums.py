"""Tells a whole folder from a damaged one, which might otherwise give wrong scores in silence."""

import hashlib
from pathlib import Path

import xxhash

CHECKSUMS = "checksums.txt"


def seal(folder: Path) -> None:
    (folder / CHECKSUMS).write_bytes(_checksums(folder))


def is_whole(folder: Path) -> bool:
    return (folder / CHECKSUMS).exists() and (folder / CHECKSUMS).read_bytes() == _checksums(folder)


def _checksums(folder: Path) -> bytes:
    lines = []
    for path in sorted(set(folder.rglob("*")) - {folder / CHECKSUMS}):
        if path.is_file() and not path.name.startswith("."):  # File managers leave their own.
            with path.open("rb") as file:
                lines.append(
                    f"{hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()}  {path.relative_to(folder).as_posix()}\n"
                )
    return "".join(lines).encode()
