"""Has the sentence model read each work once."""

from collections.abc import Iterator

import numpy as np

from convene.progress import progress
from convene.settings import Settings
from convene.shelf import Shelf
from graph import works
from graph.database import Database
from ml.arrays import Ints
from ml.checksums import is_whole, seal
from ml.corpus import Corpus
from ml.models.reader import Reader
from ml.models.space import Meanings
from ml.readings import Readings

READ_AT_ONCE, FEWEST_BETWEEN_SAVES, MOST_SAVES = 256, 4096, 30


def meanings_of(corpus: Corpus, reader: Reader, database: Database, settings: Settings) -> Meanings:
    """Reads only the works that it has not yet, and saves as it goes."""
    shelf = Shelf(settings.home / "readings")
    with shelf.lock():
        readings = Readings.load(folder) if (folder := shelf.current()) and is_whole(folder) else Readings()
    missing = readings.missing(corpus)
    with progress("Reading works with the sentence model", len(missing)) as advance:
        for rows in _parts(missing, max(FEWEST_BETWEEN_SAVES, len(missing) // MOST_SAVES)):
            vectors = []
            for some in _parts(rows, READ_AT_ONCE):
                found = works.by_id(database, ids := [corpus.ids[row] for row in some])
                vectors.append(reader.read_all([found[id].text if id in found else "" for id in ids]))
                advance(len(some))
            readings = readings.plus(corpus.keys[rows], np.concatenate(vectors), corpus)
            with shelf.publishing() as folder:
                readings.save(folder)
                seal(folder)
    return Meanings.of(reader, readings.of(corpus))


def _parts(rows: Ints, size: int) -> Iterator[Ints]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
