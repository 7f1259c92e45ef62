"""A throwaway home inside the real one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from filelock import FileLock, Timeout

from convene.errors import ConveneError
from convene.settings import Settings
from graph.managed.server import ManagedServer


@contextmanager
def scratch_home(settings: Settings) -> Iterator[Settings]:
    try:
        held = FileLock(settings.home / "scratch.lock").acquire(timeout=0)
    except Timeout as error:
        raise ConveneError("This network is already being evaluated. Wait for that run, or stop it.") from error
    with held:
        discard_scratch_home(settings)
        try:
            yield _inside(settings)
        finally:
            discard_scratch_home(settings)


def discard_scratch_home(settings: Settings) -> None:
    """A killed command leaves it behind, with its server running and a copy of the network."""
    scratch = _inside(settings)
    ManagedServer(scratch).stop()
    shutil.rmtree(scratch.home, ignore_errors=True)


def _inside(settings: Settings) -> Settings:
    return replace(settings, home=settings.home / "scratch", neo4j_uri=None)
