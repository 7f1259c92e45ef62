"""Times Convene and its peers in one run, and prints the tables of docs/speed.md."""

import json
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from bench import features, targets
from bench.networks import NETWORKS, YARDSTICK, Network
from bench.report import Figure, Report
from convene.progress import console

ON_EVERY_NETWORK: dict[str, Callable[[Network], Iterable[Figure]]] = {
    "features": features.features,
    "stages": features.stages,
    "memory": targets.memory,
    "first-load": targets.first_load,
}
ON_ONE_NETWORK: dict[str, Callable[[Network], Iterable[Figure]]] = {
    "experts": targets.experts,
    "ties": targets.ties,
    "clients": targets.clients,
    "shell": targets.shell,
    "batch": targets.batch,
    "team": targets.team,
    "training": targets.training,
    "ingest": targets.ingest,
}
PARTS = ON_EVERY_NETWORK | ON_ONE_NETWORK
SERVING = [part for part in PARTS if part not in ("first-load", "training", "ingest")]


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"serving, or of {', '.join(PARTS)}. By default, all.")
    ] = None,
    names: Annotated[list[str] | None, typer.Option("--network", help=f"Of {', '.join(NETWORKS)}. Repeatable.")] = None,
    peers_on: Annotated[str, typer.Option(help="The network on which Convene meets its peers.")] = "acl",
    homes: Annotated[Path | None, typer.Option(help="Where networks are loaded, and kept for later runs.")] = None,
    train: Annotated[bool, typer.Option("--train", help="Train the states that are missing.")] = False,
    scale: Annotated[float, typer.Option(min=0, help="Multiplies the number of requests.")] = 1,
    out: Annotated[Path | None, typer.Option(help="Also write the figures to this file, as JSON.")] = None,
) -> None:
    """Time Convene and its peers."""
    parts = [part for given in parts or PARTS for part in (SERVING if given == "serving" else [given])]
    if unknown := [*set(parts) - PARTS.keys(), *{*(names or ()), peers_on} - NETWORKS.keys()]:
        raise typer.BadParameter(f"There is no part or network {unknown[0]!r}.")
    if not YARDSTICK.exists():
        raise SystemExit(f"Skipped: the corpora and the yardstick are not in {YARDSTICK.parent}.")
    folder, report = (homes or platformdirs.user_cache_path("convene") / "bench").resolve(), Report()
    try:
        for name in names or NETWORKS:
            if chosen := [part for part in parts if part in ON_EVERY_NETWORK or name == peers_on]:
                run(Network(name, folder, train, scale), chosen, report)
    finally:  # A failure or Ctrl-C loses nothing that has been measured.
        report.figures += list(targets.growth(report))
        print(report.as_markdown())
        if out:
            out.write_text(json.dumps(report.as_json(), indent=2))


def run(network: Network, parts: list[str], report: Report) -> None:
    with network.opened():
        for part in parts:
            started = time.monotonic()
            try:
                report.figures += PARTS[part](network)
            except targets.UntrainedError as error:
                report.not_run.append(f"{part} on {network.name}: {error}")
            console.print(f"{part} on {network.name} took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    typer.run(main)
