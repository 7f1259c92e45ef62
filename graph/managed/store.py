"""The graph's files, which are made or replaced whole, wherever a command is killed."""

import shutil
from pathlib import Path

PLACE = Path("data", "databases", "neo4j")


class Store:
    def __init__(self, home: Path) -> None:
        self._current, self._next, self._unfinished = home / PLACE, home / "next-store", home / "store-unfinished"

    @property
    def exists(self) -> bool:
        return self._next.exists() or (self._current.exists() and not self._unfinished.exists())

    def offer(self, other_home: Path) -> None:
        """The whole store that was built there takes this one's place at the next start."""
        (other_home / PLACE).rename(self._next)

    def prepare(self) -> None:
        """Clears a half-made store and adopts an offered one. Safe to repeat after a crash at any point."""
        if self._unfinished.exists():
            shutil.rmtree(self._current, ignore_errors=True)
            self._unfinished.unlink()
        if self._next.exists():
            shutil.rmtree(self._current, ignore_errors=True)
            self._current.parent.mkdir(parents=True, exist_ok=True)
            self._next.rename(self._current)
        if not self._current.exists():
            self._unfinished.touch()

    def count_as_made(self) -> None:
        """Once the server has started: Neo4j cannot recover a database that it was killed while creating."""
        self._unfinished.unlink(missing_ok=True)
