"""Keeps what is derived from the graph in step with it, and the newest index and models open.

Loading data comes through here too, so the models' libraries are imported only once they are needed.
"""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from convene.settings import Settings
from convene.shelf import Shelf
from graph.database import Database
from ml.checksums import is_whole, seal
from ml.corpus import Corpus
from ml.manifest import Manifest, UnusableModelsError, damaged
from server.indexing import Index

if TYPE_CHECKING:
    from ml.models.bundle import Bundle, Trained
    from ml.ranker import Ranker


def sync(database: Database, settings: Settings) -> None:
    Library(database, settings)


def in_service(settings: Settings, corpus: Corpus) -> Manifest | None:
    """Of the models in service. Those of a network that is now mostly gone, such as the demo's, are not."""
    with (shelf := Shelf(settings.home / "models")).lock():
        manifest = Manifest.load(folder) if (folder := shelf.current()) else None
    return manifest if manifest and manifest.share_kept(corpus) >= 0.5 else None


class Library:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self.index = Index(settings)
        self.models, self._spaces = Shelf(settings.home / "models"), Shelf(settings.home / "space")
        self._opening = threading.Lock()
        self._open: tuple[str, Ranker] | None = None
        self._synced = ""
        self._is_whole = lru_cache(maxsize=1)(is_whole)
        self.sync()

    def sync(self) -> None:
        self.index.sync(self.database)
        if not self.models.current() or self._synced == (stamp := self._stamp()):
            return
        if not self._has_space(stamp):
            with suppress(UnusableModelsError):  # That is no reason to refuse data, and a request will report it.
                stamp, corpus, bundle = self._newest()
                if bundle:
                    self._trained(stamp, corpus, bundle)
        self._synced = stamp

    def corpus(self) -> Corpus:
        return self.index.corpus()

    def manifest(self, corpus: Corpus) -> Manifest | None:
        return in_service(self.settings, corpus)

    def publish(self, bundle: "Bundle", manifest: Manifest) -> None:
        with self.models.publishing() as folder:
            bundle.save(folder)
            manifest.save(folder)
            seal(folder)
        self.sync()

    def ranker(self) -> "Ranker":
        """The newest on disk. A request holds on to one, so it never sees a mix of two."""
        from ml.ranker import Ranker

        with self._opening:
            if not self._open or self._open[0] != self._stamp():
                stamp, corpus, bundle = self._newest()
                self._open = stamp, Ranker(corpus, self._trained(stamp, corpus, bundle) if bundle else None)
            return self._open[1]

    def _stamp(self) -> str:
        """Names the index and the models from which a space is derived."""
        return "-".join(folder.name for shelf in (self.index.shelf, self.models) if (folder := shelf.current()))

    def _newest(self) -> tuple[str, Corpus, "Bundle | None"]:
        with self.index.shelf.lock(), self.models.lock():
            corpus, folder = self.corpus(), self.models.current()
            return self._stamp(), corpus, _bundle_in(folder) if folder and self.manifest(corpus) else None

    def _has_space(self, stamp: str) -> bool:
        with self._spaces.lock():
            return bool((folder := self._spaces.current()) and (folder / stamp).exists() and self._is_whole(folder))

    def _trained(self, stamp: str, corpus: Corpus, bundle: "Bundle") -> "Trained":
        """Encodes the works with the bundle, unless that has been done."""
        from ml.models.bundle import Trained
        from ml.models.space import Space
        from server.reading import meanings_of

        with self._spaces.lock():
            if (folder := self._spaces.current()) and self._has_space(stamp):
                return Trained(bundle, Space.load(folder, bundle.encoder, bundle.reader))
            meanings = meanings_of(corpus, bundle.reader, self.database, self.settings) if bundle.reader else None
            space = Space.of(corpus, bundle.encoder, meanings)
            with self._spaces.publishing() as folder:
                space.save(folder)
                (folder / stamp).touch()
                seal(folder)
            return Trained(bundle, space)


@lru_cache(maxsize=1)
def _bundle_in(folder: Path) -> "Bundle":
    from ml.models.bundle import Bundle

    if not is_whole(folder):
        raise damaged(folder, "a file differs from its checksum")
    return Bundle.load(folder, with_transformers=bool(Manifest.load(folder).t5))
