"""Keeps the search index in step with the graph."""

import json

from convene.progress import progress
from convene.settings import Settings
from convene.shelf import Shelf
from graph import works
from graph.database import Database
from ml.corpus import Corpus

INDEX_FORMAT = 1
"""Raise it when the index or its terms change: an index is derived, so another format is simply rebuilt."""


class Index:
    def __init__(self, settings: Settings) -> None:
        self.shelf = Shelf(settings.home / "index")

    def corpus(self) -> Corpus:
        with self.shelf.lock():
            return Corpus.load(folder) if (folder := self.shelf.current()) else Corpus.of([])

    def sync(self, database: Database) -> bool:
        """Reads only the works that have changed since the index was made, and says whether it had to."""
        with self.shelf.lock():
            stamp = {"format": INDEX_FORMAT, "revision": works.revision(database)}
            folder = self.shelf.current()
            stored = json.loads((folder / "stamp.json").read_bytes()) if folder else {}
            if stored == stamp:
                return False
            corpus = _updated(self.corpus() if stored.get("format") == INDEX_FORMAT else Corpus.of([]), database)
            with self.shelf.publishing() as folder:
                corpus.save(folder)
                (folder / "stamp.json").write_text(json.dumps(stamp))
            return True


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
