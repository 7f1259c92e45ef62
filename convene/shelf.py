"""A folder of immutable versions, one of them current. A reader never finds half of one."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock


@dataclass(frozen=True)
class Shelf:
    folder: Path

    def current(self) -> Path | None:
        try:
            return self.folder / (self.folder / "current").read_text()
        except FileNotFoundError:
            return None

    def lock(self) -> FileLock:
        """Held to publish, and to open the current version, which publishing removes."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock", is_singleton=True)

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """Yields an empty folder. If the block succeeds, that becomes the one version."""
        with self.lock():
            version = self.folder / f"v{time.time_ns()}"
            version.mkdir()
            try:
                yield version
                pointer = self.folder / "next"
                pointer.write_text(version.name)
                for path in [*version.rglob("*"), pointer]:
                    if path.is_file():
                        with path.open("r+b") as file:
                            os.fsync(file.fileno())
                pointer.replace(self.folder / "current")
            finally:
                for stale in set(self.folder.glob("v*")) - {self.current()}:
                    shutil.rmtree(stale, ignore_errors=True)
