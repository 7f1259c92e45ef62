"""`convene status`: what the network holds, its models, and how its sources last fared."""

from typing import Any

import typer

from cli.output import AsJson, print_json
from cli.summaries import in_all, in_brief
from convene.errors import ConveneError
from convene.settings import Settings

RUNS_SHOWN = 10

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what the network holds, its models and sources, and the latest loads and refreshes."""
    import msgspec

    from etl import runs, sources
    from graph.database import connect
    from graph.status import counts, records_by_source

    settings = Settings.from_environment()
    with connect(settings) as database:
        totals, records, registered = counts(database), records_by_source(database), sources.registered(database)
    names = sorted({*records, *registered})
    latest = runs.history(settings)[::-1][:RUNS_SHOWN]
    models = _models(settings)
    if as_json:
        details = msgspec.to_builtins(registered)
        listed = [{"name": name, "records": records.get(name, 0), **details.get(name, {})} for name in names]
        runs_listed = msgspec.to_builtins(latest)
        print_json({**totals, "home": settings.home, "models": models, "sources": listed, "runs": runs_listed})
        return
    print(f"The network in {settings.home} holds {in_all(totals)}.")
    if totals["experts"]:
        print("It has {expertise:,} areas of expertise, {organizations:,} organizations".format_map(totals), end="")
        print(f" and {totals['ties']:,} ties.\n{_in_words(models)}")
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


def _models(settings: Settings) -> dict[str, Any] | None:
    """Those in service, or why they cannot be used."""
    import msgspec

    from server.indexing import Index
    from server.library import in_service

    try:
        manifest = in_service(settings, Index(settings).corpus())
    except ConveneError as error:
        return {"error": str(error)}
    shown = ("trained_at", "recipe", "t5", "works", "validation")
    return {field: msgspec.to_builtins(getattr(manifest, field)) for field in shown} if manifest else None


def _in_words(models: dict[str, Any] | None) -> str:
    if not models:
        return "No trained models are in service. `convene train --quick` makes the answers better."
    if "error" in models:
        return str(models["error"])
    return (
        "The models in service were trained at {trained_at} on {works:,} works, by the {recipe} recipe. "
        "Their nDCG@10 is {validation[score]:.3f}, {validation[gain]:+.3f} against untrained retrieval."
    ).format_map(models)
