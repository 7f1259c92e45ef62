"""The part of a network that a change reaches, loaded as it is found."""

from collections.abc import Callable, Collection, Iterable
from copy import deepcopy

import msgspec

from convene.records import Author
from etl.network.catalogue import Catalogue, Marks, marks
from etl.network.ledger import Ledger
from etl.network.model import Corrections, Outline, State
from etl.network.storage import stored_entries
from graph import dossiers
from graph.database import Database

_decode_work = msgspec.msgpack.Decoder(Outline).decode


class Workspace:
    """`after` starts as a copy of `before`. Replace its works and entries, and never alter one in place."""

    def __init__(self, database: Database, ledger: Ledger, catalogue: Catalogue) -> None:
        self.database, self.ledger, self.catalogue = database, ledger, catalogue
        corrections = ledger.page("corrections", Corrections)
        self.before = State({}, {}, deepcopy(corrections))
        self.after = State({}, {}, corrections)
        self.terms: dict[str, bytes] = {}
        """The marks of the phrases in each paper whose text has been read."""
        self.corrected: set[str] = set()
        """The experts whom a new correction concerns."""
        self.wants_new_store = False
        """A store keeps the bytes of what was deleted from it."""

    def find_people(self, handles: Collection[str]) -> list[str]:
        """Loads the works of these experts, author ids or name blocks, and returns those not loaded before."""
        return self._find(self._marked("people", marks(handles), known=self.before.works))

    def open(self, ids: Collection[str]) -> None:
        """Loads works with their entries."""
        self._find(ids)
        closed = {id for id in ids if id in self.before.works and id not in self.before.entries}
        for id, group in stored_entries(self.database, sorted(closed)):
            self.before.entries[id] = self.after.entries[id] = group

    def open_all(self) -> None:
        self.open(self.catalogue.cards)

    def open_marked(self, field: Marks, any_of: Collection[int]) -> None:
        self.open(self._marked(field, any_of, known=self.before.entries))

    def start_over(self) -> None:
        """Makes this a first load of every entry."""
        self.open_all()
        self.before.works.clear()
        self.before.entries.clear()
        self.catalogue = Catalogue()

    def clear(self) -> None:
        for held in (*self.before[:2], *self.after[:2], self.terms):
            held.clear()
        self.catalogue = Catalogue()

    def namesakes(self, blocks: Collection[str], orcids: Collection[str] = ()) -> list[Author]:
        return dossiers.namesakes(self.database, blocks, orcids) if self.catalogue.cards else []

    def changed_works(
        self, aspect: Callable[[Outline], object] = lambda work: (work, list(work.topics))
    ) -> list[Outline]:
        """Both versions of each work that differs, in anything or in one aspect."""
        return [
            work
            for one, other in ((self.before, self.after), (self.after, self.before))
            for id, work in one.works.items()
            if (twin := other.works.get(id)) is not work and (twin is None or aspect(twin) != aspect(work))
        ]

    def has_opened_everything(self) -> bool:
        return len(self.before.entries) == len(self.catalogue.cards)

    def _find(self, ids: Iterable[str]) -> list[str]:
        cards, before, after = self.catalogue.cards, self.before.works, self.after.works
        found = [id for id in ids if id in cards and id not in before]
        for id in found:
            before[id] = after[id] = _decode_work(cards[id].work)
        return found

    def _marked(self, field: Marks, any_of: Collection[int], known: Collection[str]) -> list[str]:
        return self.catalogue.marked(field, any_of) if any_of and len(known) < len(self.catalogue.cards) else []
