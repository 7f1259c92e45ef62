"""`convene status`: what the network holds, and how its sources last fared."""

import typer

from cli.output import AsJson, print_json
from cli.summaries import in_all, in_brief
from convene.settings import Settings

RUNS_SHOWN = 10

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what the network holds, its sources, and the latest loads and refreshes."""
    import msgspec

    from etl import runs, sources
    from graph.database import connect
    from graph.status import counts, records_by_source

    settings = Settings.from_environment()
    with connect(settings) as database:
        totals, records, registered = counts(database), records_by_source(database), sources.registered(database)
    names = sorted({*records, *registered})
    latest = runs.history(settings)[::-1][:RUNS_SHOWN]
    if as_json:
        details = msgspec.to_builtins(registered)
        listed = [{"name": name, "records": records.get(name, 0), **details.get(name, {})} for name in names]
        print_json({**totals, "home": settings.home, "sources": listed, "runs": msgspec.to_builtins(latest)})
        return
    print(f"The network in {settings.home} holds {in_all(totals)}.")
    if totals["experts"]:
        print(
            "It has {expertise:,} areas of expertise, {organizations:,} organizations and {ties:,} ties.".format(
                **totals
            )
        )
    else:
        print("Load your records with `convene ingest PATH`.")
    if totals["likely_duplicates"]:
        print("Some people may be in it twice. `convene person review` lists them.")
    if names:
        print("\nSources")
    for name in names:
        print(f"  {name}: {records.get(name, 0):,} records, {'' if name in registered else 'not '}refreshed")
    if latest:
        print("\nLatest runs")
    for run in latest:
        print(f"  {run.started:%Y-%m-%d %H:%M} UTC  {run.command} {run.source}, {run.seconds:g} s: {in_brief(run)}")
