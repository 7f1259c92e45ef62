"""Files and folders that are replaced whole, so that neither a reader nor a crash ever finds half of one."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """Yields a draft, by default for its owner alone. If the block succeeds, that takes the place of `path`."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)  # A killed writer leaves it behind.
    draft.touch(mode, exist_ok=False)
    try:
        with draft.open("wb") as file:
            yield file
        _flush(draft)
        draft.replace(path)
        _flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class Shelf:
    """A folder of immutable versions, one of them current."""

    folder: Path

    def current(self) -> Path | None:
        try:
            return self.folder / (self.folder / "current").read_text()
        except FileNotFoundError:
            return None

    def lock(self) -> FileLock:
        """Held to publish, and to open the current version, which publishing removes."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / "lock", is_singleton=True)

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """Yields an empty folder. If the block succeeds, that becomes the one version."""
        with self.lock():
            version = self.folder / f"v{time.time_ns()}"
            version.mkdir()
            try:
                yield version
                for path in [*version.rglob("*"), version]:
                    _flush(path)
                with replacing(self.folder / "current") as pointer:
                    pointer.write(version.name.encode())
            finally:
                self.tidy()

    def clear(self) -> None:
        with self.lock():
            (self.folder / "current").unlink(missing_ok=True)
            self.tidy()

    def tidy(self) -> None:
        """Removes all but the current version. A killed publisher leaves others, which may name an erased person."""
        with self.lock():
            for stale in set(self.folder.glob("v*")) - {self.current()}:
                shutil.rmtree(stale, ignore_errors=True)


def _flush(path: Path) -> None:
    """To the disk, so that it outlasts a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
