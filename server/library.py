"""Keeps the search index in step with the graph, and the newest index and models open."""

import json
import threading
from pathlib import Path

from convene.progress import progress
from convene.settings import Settings
from convene.shelf import Shelf
from graph import works
from graph.database import Database
from ml.aspects import Topics
from ml.corpus import Corpus
from ml.ranker import Ranker
from ml.retrieval import Retriever

INDEX_FORMAT = 1
"""Raise it when the index or its terms change: an index is derived, so another format is simply rebuilt."""


def index_shelf(settings: Settings) -> Shelf:
    return Shelf(settings.home / "index")


def sync(database: Database, settings: Settings) -> None:
    """Reads only the works that have changed since the index was made."""
    shelf = index_shelf(settings)
    with shelf.lock():
        stamp = {"format": INDEX_FORMAT, "revision": works.revision(database)}
        folder = shelf.current()
        stored = json.loads((folder / "stamp.json").read_bytes()) if folder else {}
        if stored == stamp:
            return
        old = Corpus.load(folder) if folder and stored["format"] == INDEX_FORMAT else Corpus.of([])
        corpus = _updated(old, database)
        with shelf.publishing() as folder:
            corpus.save(folder)
            (folder / "stamp.json").write_text(json.dumps(stamp))


def _updated(old: Corpus, database: Database) -> Corpus:
    digests = works.digests(database)
    changed = sorted(id for id, _ in digests.items() - zip(old.ids, old.digests, strict=True))
    parts = [old]
    with progress("Indexing", len(changed)) as advance:
        for batch in works.batches(database, changed):
            parts.append(Corpus.of(batch))
            digests |= {work.id: work.digest for work in batch}  # A work may have changed again meanwhile.
            advance(len(batch))
    return Corpus.merged(parts, digests.items())


class Library:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self._opening = threading.Lock()
        self._open: tuple[Path | None, Ranker] | None = None
        self.sync()

    def sync(self) -> None:
        sync(self.database, self.settings)

    def ranker(self) -> Ranker:
        """The newest on disk. A request holds on to one, so it never sees a mix of two."""
        shelf = index_shelf(self.settings)
        with self._opening:
            if not self._open or self._open[0] != shelf.current():
                with shelf.lock():
                    folder = shelf.current()
                    corpus = Corpus.load(folder) if folder else Corpus.of([])
                self._open = folder, Ranker(Retriever(corpus), Topics(corpus))
            return self._open[1]
