"""`convene refresh` in a process of its own, since it may retrain, which would slow a server's answers."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from convene.errors import ConveneError
from convene.settings import Settings
from convene.stages import stop_if_abandoned
from etl.runs import Run

LOOK_EVERY_SECONDS = 0.2


class Refresh:
    def __init__(self, settings: Settings, sources: Iterable[str], confirmed: bool) -> None:
        options = [f"--source={name}" for name in sources] + ["--yes"] * confirmed
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from cli.app import main; main()", "refresh", "--json", *options],
            env=os.environ | {f"CONVENE_{name.upper()}": str(value or "") for name, value in vars(settings).items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._events: list[str | Run] = []
        self._readers = [threading.Thread(target=read) for read in (self._read_progress, self._read_runs)]
        for reader in self._readers:
            reader.start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None or any(reader.is_alive() for reader in self._readers)

    def events(self) -> Iterator[str | Run]:
        """From the first to the last. Raises if the refresh fails."""
        seen, is_running = 0, True
        while is_running:
            stop_if_abandoned()
            time.sleep(LOOK_EVERY_SECONDS)
            is_running = self.is_running
            yield from (new := self._events[seen:])
            seen += len(new)
        if self._process.returncode:
            last = next((event for event in reversed(self._events) if isinstance(event, str)), "It was stopped.")
            raise ConveneError(f"The refresh failed. {last.removeprefix('convene: ')}")

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def _read_progress(self) -> None:
        assert self._process.stderr
        with self._process.stderr as lines:
            for line in lines:
                self._events.append(line.rstrip())

    def _read_runs(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output, suppress(msgspec.DecodeError):  # One that fails early prints nothing.
            self._events += msgspec.json.decode(output.read(), type=dict[str, list[Run]])["runs"]
