"""Times a first load against its peer, and refreshes that each change 1% of the records.

    python -m bench.loading CORPUS               native records; takes a few minutes for the ACL Anthology
    python -m bench.loading CORPUS --into HOME   only the first load, with its CPU time and memory

Each time is a whole command's, and a first load's begins in an empty home with no Neo4j running.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
import typer
from xopen import xopen
from xxhash import xxh3_64_intdigest

from bench.servers import CONVENE, convene, environment
from convene.settings import Settings
from graph.changes import link_pattern
from graph.database import connect
from graph.managed.server import ManagedServer
from graph.tables import LINKS, PUBLIC_NODES

REFRESHES = 7
SAMPLE_EVERY_SECONDS = 0.25


class Cost(NamedTuple):
    """Of a command with all that it starts, Neo4j included."""

    wall_s: float
    cpu_s: float
    peak_bytes: int


def load(corpus: Path, home: Path) -> Cost:
    """Leaves Neo4j running."""
    return _cost(_settings(home), CONVENE, "ingest", corpus, "--source", "corpus", "--snapshot")


def measure(corpus: Path) -> dict[str, float]:
    with xopen(corpus) as lines:
        records = list(map(json.loads, lines))
    random.Random(0).shuffle(records)
    withheld = [records.pop() for _ in range(REFRESHES * (len(records) // 300))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.jsonl")
        _save(records, path)
        with _stopping(Path(folder, "peer")) as peer:
            merging, merged = _cost(peer, sys.executable, "-m", "bench.merging", path), fingerprint(peer)
        with _stopping(Path(folder, "convene")) as own:
            first, refreshes = load(path, own.home), []
            if fingerprint(own) != merged:
                raise AssertionError("The peer's graph differs.")
            unchanged = _refresh_seconds(own)
            for seed in range(REFRESHES):
                _save(records := changed(records, withheld, seed), path)
                refreshes.append(_refresh_seconds(own))
    return {
        "papers": len(records),
        "first_load_s": first.wall_s,
        "first_load_cpu_s": first.cpu_s,
        "peer_s": merging.wall_s,
        "peer_cpu_s": merging.cpu_s,
        "unchanged_s": unchanged,
        "first_refresh_s": refreshes[0],
        "refresh_s": median(refreshes),
    }


def changed(records: list[dict[str, Any]], withheld: list[dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    """A third of the changes add a record, a third remove one, and a third revise the title and the authors."""
    draw, third = random.Random(seed), len(records) // 300
    draw.shuffle(records)
    revised = [
        record | {"title": f"{record['title']} Revisited", "authors": [*record["authors"][1:], *other["authors"][:1]]}
        for record, other in zip(records[:third], draw.sample(records, third), strict=True)
    ]
    return [*revised, *records[2 * third :], *(withheld.pop() for _ in range(third))]


def _save(records: list[dict[str, Any]], path: Path) -> None:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def _settings(home: Path) -> Settings:
    return replace(Settings.from_environment(), home=home.resolve(), neo4j_uri=None)


@contextmanager
def _stopping(home: Path) -> Iterator[Settings]:
    try:
        yield _settings(home)
    finally:
        ManagedServer(_settings(home)).stop()


def _refresh_seconds(settings: Settings) -> float:
    started = time.monotonic()
    convene(settings, "refresh")
    return time.monotonic() - started


def _cost(settings: Settings, *command: object) -> Cost:
    started, spent, peak = time.monotonic(), _cpu_of_children(), 0
    process = psutil.Popen(list(map(str, command)), env=environment(settings), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(SAMPLE_EVERY_SECONDS)
    wall = time.monotonic() - started
    if process.returncode or not (neo4j := ManagedServer(settings).running()):
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(wall, _cpu_of_children() - spent + sum(psutil.Process(neo4j.pid).cpu_times()[:2]), peak)


def _cpu_of_children() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def fingerprint(settings: Settings) -> list[int]:
    """Of every node and relationship that a user can see, with all their properties, in any order."""
    queries = [f"MATCH (n:{table.label}) RETURN properties(n)" for table in PUBLIC_NODES] + [
        f"MATCH {link_pattern(table)} RETURN r {{.*, a: a.{table.owner.key}, b: b.{table.other.key}}}"
        for table in LINKS
    ]
    with connect(settings) as database:
        return [
            sum(xxh3_64_intdigest(repr(sorted(properties.items())).encode()) for (properties,) in database.read(query))
            for query in queries
        ]


def main(corpus: Path, into: Path | None = None) -> None:
    if into:
        with _stopping(into):
            print(load(corpus, into))
        return
    figures = measure(corpus)
    for name, value in figures.items():
        print(f"{name}: {value:,.1f}")
    print(f"The first load is {figures['peer_s'] / figures['first_load_s']:.2f} times as fast as its peer.")
    print(f"A refresh takes {figures['refresh_s'] / figures['first_load_s']:.1%} of it.")


if __name__ == "__main__":
    typer.run(main)
