"""Keeps the search index in step with the graph."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from convene.progress import progress
from convene.settings import Settings
from convene.shelf import Shelf
from convene.works import Change, Work
from graph import works
from graph.database import Database
from ml.checksums import is_whole, seal
from ml.corpus import Corpus

INDEX_FORMAT = 3
"""Raise it when the index or its terms change: an index is derived, so another format is simply rebuilt."""
REVISION, FORMAT = "revision", f"format-{INDEX_FORMAT}"


class Index:
    def __init__(self, settings: Settings) -> None:
        self.shelf = Shelf(settings.home / "index")
        self._is_whole = lru_cache(maxsize=1)(is_whole)  # A server asks every few seconds.

    def corpus(self) -> Corpus:
        with self.shelf.lock():
            return Corpus.load(folder) if (folder := self._usable()) else Corpus.of([])

    def sync(self, database: Database) -> None:
        """Reads only the works that have changed since the index was made."""
        with self.shelf.lock():
            self.shelf.tidy()
            if (revision := works.revision(database)) != self._revision():
                old, digests = self.corpus(), works.digests(database).items()
                held = set(zip(old.ids, old.digests, strict=True))
                added = _read(database, sorted(id for id, _ in digests - held))
                self._publish(old.updated([id for id, _ in held - digests], added), revision)

    def follow(self, change: Change) -> Callable[[str], None]:
        """Saves `sync` from reading back what a load has in hand."""
        with self.shelf.lock():
            if change.since not in (None, self._revision()):
                return lambda _: None
            old = self.corpus() if change.since else Corpus.of([])
        return partial(self._publish, old.updated(change.dropped, change.added))

    def _publish(self, corpus: Corpus, revision: str) -> None:
        with self.shelf.publishing() as folder:
            corpus.save(folder)
            (folder / REVISION).write_text(revision)
            (folder / FORMAT).touch()
            seal(folder)

    def _revision(self) -> str | None:
        return (folder / REVISION).read_text() if (folder := self._usable()) else None

    def _usable(self) -> Path | None:
        """The current version, unless it is damaged or of another format."""
        with suppress(OSError, ValueError):
            if (folder := self.shelf.current()) and (folder / FORMAT).exists() and self._is_whole(folder):
                return folder
        return None


def _read(database: Database, ids: list[str]) -> Iterator[Work]:
    with progress("Indexing", len(ids)) as advance:
        for batch in works.batches(database, ids):
            yield from batch
            advance(len(batch))
