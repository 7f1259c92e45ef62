"""Opens the request pipeline for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from convene.settings import Settings

if TYPE_CHECKING:
    from server.pipeline import Pipeline


@contextmanager
def open_pipeline(settings: Settings) -> Iterator["Pipeline"]:
    from graph.database import connect
    from server.library import Library
    from server.pipeline import Pipeline

    with connect(settings) as database:
        yield Pipeline(Library(database, settings))
