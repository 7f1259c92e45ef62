"""The queue of requests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from grpc import StatusCode

from convene.stages import stage, stop_if_abandoned
from server.service.failures import CallError

LOOK_EVERY_SECONDS = 0.1


class Line:
    """First come, first served, a few at once. When it is full, a newcomer is refused and does not wait."""

    def __init__(self, at_once: int, waiting: int) -> None:
        self._at_once = at_once
        self.capacity = at_once + waiting
        self._turns: list[threading.Event] = []
        self._changing = threading.Lock()

    def __len__(self) -> int:
        return len(self._turns)

    @contextmanager
    def turn(self) -> Iterator[None]:
        turn = threading.Event()
        with self._changing:
            if len(self._turns) >= self.capacity:
                raise CallError(StatusCode.RESOURCE_EXHAUSTED, "The server is busy. Try again in a second.")
            self._turns.append(turn)
            self._call_next()
        try:
            with stage("queue"):
                while not turn.wait(LOOK_EVERY_SECONDS):
                    stop_if_abandoned()
            stop_if_abandoned()
            yield
        finally:
            with self._changing:
                self._turns.remove(turn)
                self._call_next()

    def _call_next(self) -> None:
        for turn in self._turns[: self._at_once]:
            turn.set()
