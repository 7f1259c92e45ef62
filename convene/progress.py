"""Progress of long work, on standard error so that standard output stays data."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

T = TypeVar("T")
LOG_EVERY_SECONDS = 15

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances a bar or, where there is no terminal, logs a line now and then."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=total)
        started = logged = time.monotonic()
        done = 0.0

        def advance(steps: float) -> None:
            nonlocal logged, done
            bar.advance(task, steps)
            done += steps
            if bar.disable and done and time.monotonic() - logged > LOG_EVERY_SECONDS:
                logged = time.monotonic()
                left = f" of {total:,.0f}, about {(logged - started) * (total / done - 1):.0f} s left" if total else ""
                console.print(f"{description}: {done:,.0f}{left}")

        yield advance


def track(items: Collection[T], description: str) -> Iterator[T]:
    with progress(description, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
