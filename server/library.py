"""Keeps what is derived from the graph in step with it, and the newest index and models open."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from convene.errors import ConveneError
from convene.progress import progress
from convene.settings import Settings
from convene.shelf import Shelf
from graph import works
from graph.database import Database
from ml.arrays import Floats
from ml.aspects import Topics
from ml.corpus import Corpus
from ml.manifest import Manifest
from ml.ranker import Ranker
from ml.readings import Readings
from ml.retrieval import Retriever
from server.indexing import Index

if TYPE_CHECKING:
    from ml.models.bundle import Bundle

READ_AT_ONCE, READ_BETWEEN_SAVES = 256, 4096


def sync(database: Database, settings: Settings) -> None:
    Library(database, settings)


class Library:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self.index = Index(settings)
        self.models, self.readings = Shelf(settings.home / "models"), Shelf(settings.home / "readings")
        self._opening = threading.Lock()
        self._open: tuple[list[Path | None], Ranker] | None = None
        self.sync()

    def sync(self) -> None:
        self.index.sync(self.database)
        if not self.models.current():
            return
        corpus = self.corpus()
        manifest = self.manifest(corpus)
        needs_reading = manifest and manifest.t5 and len(self._readings().missing(corpus))
        if needs_reading and (bundle := self._bundle(corpus)) and bundle.reader:
            self.read_works(corpus, bundle.reader.read)

    def read_works(self, corpus: Corpus, read: Callable[[Sequence[str]], Floats]) -> Readings:
        """Has the sentence model read each work that it has not yet, and saves as it goes."""
        readings = self._readings()
        missing = readings.missing(corpus)
        with progress("Reading works with the sentence model", len(missing)) as advance:
            for start in range(0, len(missing), READ_BETWEEN_SAVES):
                rows, vectors = missing[start : start + READ_BETWEEN_SAVES], []
                for some in np.split(rows, range(READ_AT_ONCE, len(rows), READ_AT_ONCE)):
                    found = works.by_id(self.database, ids := [corpus.ids[row] for row in some])
                    vectors.append(read([found[id].text if id in found else "" for id in ids]))
                    advance(len(some))
                readings = readings.plus(corpus.keys[rows], np.concatenate(vectors), corpus)
                with self.readings.publishing() as folder:
                    readings.save(folder)
        return readings

    def corpus(self) -> Corpus:
        return self.index.corpus()

    def manifest(self, corpus: Corpus) -> Manifest | None:
        """Of the models in service. Those of a network that is now mostly gone, such as the demo's, are not."""
        with self.models.lock():
            manifest = Manifest.load(folder) if (folder := self.models.current()) else None
        return manifest if manifest and manifest.share_kept(corpus) >= 0.5 else None

    def _readings(self) -> Readings:
        with self.readings.lock():
            return Readings.load(self.readings.current())

    def _bundle(self, corpus: Corpus) -> "Bundle | None":
        """Opening takes seconds, so it holds no lock, and starts again if a newer bundle replaces it meanwhile."""
        while True:
            folder, manifest = self.models.current(), self.manifest(corpus)
            try:
                return _load_bundle(folder, bool(manifest.t5)) if folder and manifest else None
            except ConveneError:
                if folder == self.models.current():
                    raise

    def ranker(self) -> Ranker:
        """The newest on disk. A request holds on to one, so it never sees a mix of two."""
        with self._opening:
            versions = [shelf.current() for shelf in (self.index.shelf, self.models, self.readings)]
            if not self._open or self._open[0] != versions:
                corpus = self.corpus()
                bundle = self._bundle(corpus)
                models = bundle.over(corpus, self._readings()) if bundle else None
                self._open = versions, Ranker(Retriever(corpus), Topics(corpus), models)
            return self._open[1]


@lru_cache(maxsize=1)
def _load_bundle(folder: Path, with_transformers: bool) -> "Bundle":
    from ml.models.bundle import Bundle

    return Bundle.load(folder, with_transformers)
