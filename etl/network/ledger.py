"""What does not follow from the entries, such as the user's corrections. Each page is JSON on a node of its own."""

from typing import Any, TypeVar, cast

import msgspec

from graph import dossiers
from graph.database import Database
from graph.tables import Row

T = TypeVar("T")


class Ledger:
    """Change a page in place, and it is written with the rest."""

    def __init__(self, database: Database) -> None:
        self._contents = {} if database.is_new else dossiers.ledger(database)
        self._pages: dict[str, Any] = {}

    def page(self, name: str, kind: type[T]) -> T:
        if name not in self._pages:
            self._pages[name] = msgspec.json.decode(self._contents.get(name, "{}"), type=kind)
        return cast(T, self._pages[name])

    def stored_rows(self) -> dict[str, Row]:
        return {name: (content,) for name, content in self._contents.items()}

    def rows(self) -> dict[str, Row]:
        written = {name: msgspec.json.encode(page, order="sorted").decode() for name, page in self._pages.items()}
        return {name: (content,) for name, content in (self._contents | written).items() if content != "{}"}
