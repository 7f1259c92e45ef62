"""A log of loads and refreshes. It lies in the home, so that a load without news leaves the graph as it was."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from convene.errors import ConveneError, message_of
from convene.settings import Settings
from convene.shelf import replacing
from etl.ingest import Summary

KEPT_RUNS = 200


class Run(Struct):
    command: str
    source: str
    started: datetime
    seconds: float = 0.0
    summary: Summary | None = None
    error: str | None = None


def recorded(settings: Settings, command: str, source: str, action: Callable[[], Summary]) -> Run:
    """Runs the action. A failure that the user can act on is returned in the run, and not raised."""
    run, clock = Run(command, source, datetime.now(UTC).replace(microsecond=0)), time.monotonic()
    try:
        run.summary = action()
    except (ConveneError, OSError) as error:
        run.error = message_of(error)
    run.seconds = round(time.monotonic() - clock, 1)
    # Examples quote records, which may name a person who is later erased.
    with suppress(OSError):  # A full disk must not hide how the run went.
        _append(settings, replace(run, summary=run.summary and replace(run.summary, examples=[])))
    return run


def history(settings: Settings) -> list[Run]:
    """The oldest first."""
    try:
        return msgspec.json.decode(_path(settings).read_bytes(), type=list[Run])
    except (FileNotFoundError, ValueError, msgspec.DecodeError):  # A damaged log must not hold up the next run.
        return []


def _append(settings: Settings, run: Run) -> None:
    path = _path(settings)
    with FileLock(path.with_suffix(".lock")), replacing(path) as file:
        file.write(msgspec.json.encode([*history(settings), run][-KEPT_RUNS:]))


def _path(settings: Settings) -> Path:
    return settings.home / "runs.json"
