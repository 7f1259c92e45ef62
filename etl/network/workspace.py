"""The part of a network that a change reaches, loaded as it is found."""

from collections.abc import Collection, Iterable
from copy import deepcopy

import msgspec

from convene.records import Author
from etl.network.ledger import Ledger
from etl.network.model import Corrections, Entry, State, Work
from graph import dossiers
from graph.database import Database

_decode_work = msgspec.json.Decoder(Work).decode
_decode_entries = msgspec.json.Decoder(list[Entry]).decode


class Workspace:
    """`after` starts as a copy of `before`. Replace its works and entries, and never alter one in place."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.ledger = Ledger(database)
        corrections = self.ledger.page("corrections", Corrections)
        self.before = State({}, {}, deepcopy(corrections))
        self.after = State({}, {}, corrections)
        self.terms: dict[str, list[int]] = {}
        """The marks of the phrases in each paper whose text has been read."""
        self.corrected: set[str] = set()
        """The experts whom a new correction concerns."""
        self.wants_new_store = False
        """A store keeps the bytes of what was deleted from it."""
        self._stored = dossiers.count(database)

    def find(self, field: dossiers.Marks, texts: Collection[str]) -> list[str]:
        """Loads the works that are marked with any of these, and returns the ids of those not loaded before."""
        return self._marked(field, dossiers.marks(texts), known=self.before.works)

    def open_marked(self, field: dossiers.Marks, marks: Collection[int]) -> None:
        self.open(self._marked(field, marks, known=self.before.entries))

    def find_ids(self, ids: Iterable[str]) -> list[str]:
        return self._add(dossiers.works(self.database, [id for id in ids if id not in self.before.works]))

    def find_all(self) -> list[str]:
        if len(self.before.works) == self._stored:
            return []
        return self._add(dossiers.all_works(self.database, list(self.before.works)))

    def open(self, ids: Iterable[str]) -> None:
        """Loads the entries of works that have been found."""
        if closed := [id for id in ids if id in self.before.works and id not in self.before.entries]:
            for id, text in dossiers.entries(self.database, closed).items():
                self.before.entries[id] = self.after.entries[id] = _decode_entries(text)

    def start_over(self) -> None:
        """Makes this a first load of every entry."""
        self.find_all()
        self.open(list(self.before.works))
        self.before.works.clear()
        self.before.entries.clear()
        self.ledger.drop_tallies()
        self._stored = 0

    def namesakes(self, blocks: Collection[str], orcids: Collection[str] = ()) -> list[Author]:
        return dossiers.namesakes(self.database, blocks, orcids) if self._stored else []

    def changed_works(self) -> list[Work]:
        """Both versions of each work that differs."""
        return [
            work
            for one, other in ((self.before, self.after), (self.after, self.before))
            for id, work in one.works.items()
            if (counterpart := other.works.get(id)) is not work and not _same(work, counterpart)
        ]

    def has_opened_everything(self) -> bool:
        return len(self.before.entries) == self._stored

    def _marked(self, field: dossiers.Marks, marks: Collection[int], known: Collection[str]) -> list[str]:
        if not marks or len(known) == self._stored:
            return []
        return self._add(dossiers.marked_works(self.database, field, list(marks), list(known)))

    def _add(self, texts: list[str]) -> list[str]:
        found = list(map(_decode_work, texts))
        for work in found:
            if work.id not in self.before.works:
                self.before.works[work.id] = self.after.works[work.id] = work
        return [work.id for work in found]


def _same(work: Work, other: Work | None) -> bool:
    return work == other and list(work.topics) == list(other.topics)
