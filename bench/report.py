"""What a run measures, and its tables."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import psutil

from convene.cores import CORES


class Target(NamedTuple):
    """Bounds the ratio of two figures that were measured in one run."""

    work: str
    ours: float
    peer: str
    theirs: float
    unit: str
    goal: float
    wording: str
    """"faster", "at least" or "at most"."""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.wording == "faster" else self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        return self.ratio <= self.goal if self.wording == "at most" else self.ratio >= self.goal


class FeatureTimes(NamedTuple):
    """Medians, in milliseconds."""

    network: str
    feature: str
    grpc: float
    web: float
    shell: float


class Breakdown(NamedTuple):
    """In milliseconds. The stages are means."""

    network: str
    state: str
    request: str
    median: float
    p99: float
    stages: dict[str, float]


class Load(NamedTuple):
    """A first `ingest`, with Neo4j."""

    network: str
    papers: int
    seconds: float
    gigabytes: float


Figure = Target | FeatureTimes | Breakdown | Load
Kind = TypeVar("Kind", bound=Figure)


@dataclass
class Report:
    figures: list[Figure] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        return {
            "machine": _machine(),
            "targets": [one._asdict() | {"ratio": one.ratio, "is_met": one.is_met} for one in self.of(Target)],
            "features": [one._asdict() for one in self.of(FeatureTimes)],
            "stages": [one._asdict() for one in self.of(Breakdown)],
            "loads": [one._asdict() for one in self.of(Load)],
            "not_run": self.not_run,
        }

    def as_markdown(self) -> str:
        parts = [f"Measured on {_machine()}.", *self._tables(), *(f"Not run: {words}" for words in self.not_run)]
        return "\n\n".join(filter(None, parts))

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [figure for figure in self.figures if isinstance(figure, kind)]

    def _tables(self) -> Iterator[str]:
        yield _table(["work", "Convene", "against", "ratio", "target", "met"], map(_target_row, self.of(Target)))
        yield _table(["network", "feature, in ms", "gRPC", "web", "shell"], self.of(FeatureTimes))
        stages = list(dict.fromkeys(stage for one in self.of(Breakdown) for stage in one.stages))
        rows = ([*one[:-1], *(one.stages.get(stage, "") for stage in stages)] for one in self.of(Breakdown))
        yield _table(["network", "state", "request, in ms", "median", "p99", *stages], rows)
        yield _table(["network", "papers", "first load, in s", "peak GB"], self.of(Load))


def _target_row(target: Target) -> list[object]:
    return [
        target.work,
        f"{_cell(target.ours)} {target.unit}".strip(),
        f"{target.peer}: {_cell(target.theirs)} {target.unit}".strip(),
        f"{target.ratio:.2f}x",
        f"{target.goal:g}x faster" if target.wording == "faster" else f"{target.wording} {target.goal:g}x",
        "yes" if target.is_met else "no",
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Empty without any rows."""
    body = list(rows)
    lines = [header, ["---"] * len(header), *body] if body else []
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return f"{CORES} {platform.machine()} cores and {memory:.0f} GB, with Python {platform.python_version()}"
