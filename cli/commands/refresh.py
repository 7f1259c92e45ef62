"""`convene refresh`: read every registered source again, once or on a schedule."""

import re
import time
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import AsJson, print_json
from cli.summaries import in_brief, print_causes
from convene.errors import ConveneError, InvalidInputError, message_of
from convene.settings import Settings

if TYPE_CHECKING:
    from etl.runs import Run

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}

app = typer.Typer()


@app.command()
def refresh(
    source: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this source. Repeatable.")] = None,
    every: Annotated[str, typer.Option(metavar="INTERVAL", help="Keep running, and repeat: 30m, 6h, 1d.")] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Confirm an unusually large removal.")] = False,
    as_json: AsJson = False,
) -> None:
    """Update the network from its sources, and retrain if enough has changed."""
    from convene.progress import console

    settings = Settings.from_environment()
    if not every:
        _refresh(settings, source, yes, as_json)
        return
    if yes:
        raise InvalidInputError(
            "--yes would confirm every future removal. Use it in a single refresh, without --every."
        )
    interval = _seconds(every)
    while True:
        due = time.monotonic() + interval
        try:
            _refresh(settings, source, False, as_json)
        except (ConveneError, OSError) as error:
            console.print(f"convene: {message_of(error)}")
        print(end="", flush=True)
        time.sleep(max(0, due - time.monotonic()))


def _refresh(settings: Settings, only: list[str] | None, confirmed: bool, as_json: bool) -> None:
    """One source's failure does not hold up the others."""
    from functools import partial

    from etl import runs, sources
    from graph.database import connect
    from server.indexing import Index
    from server.library import sync
    from server.training import retrain_if_due

    with connect(settings) as database:
        names = only or sorted(sources.registered(database))
        reread = partial(sources.refresh, database, settings, confirmed=confirmed, follower=Index(settings).follow)
        done = [runs.recorded(settings, "refresh", name, partial(reread, name)) for name in names]
        sync(database, settings)
        _report(done, as_json)
        retrain_if_due(database, settings)
    if failures := [f"{run.source!r} was not refreshed. {run.error}" for run in done if run.error]:
        raise ConveneError("\n".join(failures))


def _report(done: list["Run"], as_json: bool) -> None:
    import msgspec

    if as_json:
        print_json({"runs": msgspec.to_builtins(done)})
        return
    if not done:
        print("No source is registered. Name one when you load it: `convene ingest PATH --source NAME --snapshot`.")
    for run in done:
        if run.summary:
            print(f"{run.source}: {in_brief(run)}.")
            print_causes(run.summary)


def _seconds(interval: str) -> int:
    if not (match := re.fullmatch(r"([1-9]\d{0,4}) ?([smhd])[a-z]*", interval.strip().lower())) or "mo" in match[0]:
        raise InvalidInputError(f"--every takes a number and a unit, such as 30m, 6h or 1d, and not {interval!r}.")
    return int(match[1]) * SECONDS[match[2]]
