"""A log line and metrics for each request. Neither holds anything that the request said."""

import json
import logging
import traceback
from collections.abc import Callable
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

logger = logging.getLogger("convene.service")


def log(event: str, level: int = logging.INFO, **fields: object) -> None:
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    logger.log(level, json.dumps({"time": time, "level": logging.getLevelName(level).lower(), "event": event} | fields))


class WorkerBugError(Exception):
    """Carries the trace of an unexpected error in another process."""


def trace_of(error: Exception) -> list[str]:
    """Where it happened, without its message, which may quote a task."""
    if isinstance(error, WorkerBugError):
        return list(error.args)
    frames = traceback.extract_tb(error.__traceback__)
    return [*(f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames), type(error).__name__]


class Metrics:
    def __init__(self, in_line: Callable[[], float], is_healthy: Callable[[], float]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("convene_requests_in_line", "Requests running or waiting.", registry=registry).set_function(in_line)
        Gauge("convene_healthy", "Whether Neo4j and the models answer.", registry=registry).set_function(is_healthy)
        self._calls = Counter("convene_requests", "Requests that ended.", ["method", "status"], registry=registry)
        self._seconds, self._stages = (
            Histogram(
                f"convene_{what}_seconds", f"Time taken by a {what}.", [label], buckets=SECONDS, registry=registry
            )
            for what, label in (("request", "method"), ("stage", "stage"))
        )

    def record(self, method: str, status: str, seconds: float, stages: dict[str, float]) -> None:
        self._calls.labels(method, status).inc()
        self._seconds.labels(method).observe(seconds)
        for name, taken in stages.items():
            self._stages.labels(name).observe(taken)
