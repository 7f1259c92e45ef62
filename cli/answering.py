"""Gets a command its answers: from this home's running server, whose models are already open, or by itself."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from convene.errors import ConveneError
from convene.settings import Settings

if TYPE_CHECKING:
    from convene.client import Client
    from server.pipeline import Pipeline

PROBE_SECONDS = 2
CATCH_UP_SECONDS = 60


@contextmanager
def answering(settings: Settings) -> Iterator["Pipeline | Client"]:
    with _running_server(settings, PROBE_SECONDS) or open_pipeline(settings) as service:
        yield service


@contextmanager
def open_pipeline(settings: Settings) -> Iterator["Pipeline"]:
    from graph.database import connect
    from server.library import Library
    from server.pipeline import Pipeline

    with connect(settings) as database:
        yield Pipeline(Library(database, settings))


@contextmanager
def announcing(settings: Settings, port: int, token: str) -> Iterator[None]:
    """Tells this home's commands where its server is. Of several servers, the latest to start is the one."""
    from convene.shelf import replacing

    path = _notice(settings)
    notice = json.dumps({"pid": os.getpid(), "port": port, "token": token, "neo4j": settings.neo4j_uri})
    with replacing(path) as draft:
        draft.write(notice.encode())
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            if path.read_text() == notice:
                path.unlink()


@contextmanager
def keeping_server_current(settings: Settings) -> Iterator[None]:
    """A command that publishes an index or models ends only once this home's server answers from them."""

    def published() -> dict[Path, int]:
        return {pointer: pointer.stat().st_mtime_ns for pointer in settings.home.glob("*/current")}

    before = published()
    try:
        yield
    finally:
        if published() != before and (client := _running_server(settings, CATCH_UP_SECONDS)):
            client.close()


def _running_server(settings: Settings, seconds: float) -> "Client | None":
    """Asks for its status, for which it first opens whatever is new.

    A killed server leaves its notice behind, and another home's may have its port by now, but not its token.
    """
    try:
        notice = json.loads(_notice(settings).read_bytes())
    except (OSError, ValueError):
        return None
    import psutil

    from convene.client import Client

    if notice["neo4j"] != settings.neo4j_uri or not psutil.pid_exists(notice["pid"]):
        return None
    address = f"127.0.0.1:{notice['port']}"
    try:
        with Client(address, seconds, notice["token"]) as probe:
            probe.get_status()
    except ConveneError:
        return None
    return Client(address, None, notice["token"])


def _notice(settings: Settings) -> Path:
    return settings.home / "server.json"
