"""The stages of a request. Each is timed, and none begins once the caller has stopped waiting."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


class AbandonedError(Exception):
    """The caller cancelled, or its deadline passed. No ConveneError, so that nothing on the way up handles it."""


@dataclass
class Watch:
    is_abandoned: Callable[[], bool]
    seconds: dict[str, float] = field(default_factory=dict)
    """By stage, without the stages inside it."""

    def add(self, name: str, seconds: float) -> None:
        self.seconds[name] = self.seconds.get(name, 0) + seconds


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)
current_watch = _watch.get


@contextmanager
def watched(watch: Watch) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)


def stop_if_abandoned() -> None:
    if (watch := current_watch()) and watch.is_abandoned():
        raise AbandonedError


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Also a decorator. It does nothing outside a watched request."""
    stop_if_abandoned()
    if not (watch := current_watch()):
        yield
        return
    started, counted = time.perf_counter(), sum(watch.seconds.values())
    try:
        yield
    finally:
        inner = sum(watch.seconds.values()) - counted
        watch.add(name, time.perf_counter() - started - inner)
