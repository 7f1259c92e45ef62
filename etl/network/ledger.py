"""Network-wide tallies and settings, each a JSON page on a node of its own."""

from typing import Any, TypeVar, cast

import msgspec

from graph import dossiers
from graph.database import Database
from graph.tables import Row

T = TypeVar("T")

DECISIONS = {"corrections", "sources", "unreadable"}
"""The pages that do not follow from the entries."""


class Ledger:
    """A page is read on first use. Change it in place, and it is written with the rest."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._pages: dict[str, Any] = {}
        self.stored_rows: dict[str, Row] = {}

    def page(self, name: str, kind: type[T]) -> T:
        if name not in self._pages:
            if content := dossiers.ledger_page(self._database, name):
                self.stored_rows[name] = (content,)
            self._pages[name] = msgspec.json.decode(content or "{}", type=kind)
        return cast(T, self._pages[name])

    def rows(self) -> dict[str, Row]:
        contents = {name: msgspec.json.encode(page, order="sorted").decode() for name, page in self._pages.items()}
        return {name: (content,) for name, content in contents.items() if content != "{}"}

    def drop_tallies(self) -> None:
        for name in dossiers.ledger_names(self._database):
            if name not in DECISIONS:
                self._pages[name] = {}

    def all_rows(self) -> dict[str, Row]:
        for name in dossiers.ledger_names(self._database):
            self.page(name, dict)
        return self.rows()


def tally(counts: dict[T, int], key: T, change: int) -> None:
    if total := counts.get(key, 0) + change:
        counts[key] = total
    else:
        counts.pop(key, None)
