import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import AsJson, print_json, terminal
from convene.settings import Settings

if TYPE_CHECKING:
    from etl.labelling import Report
    from etl.labelling.model import Endpoint

app = typer.Typer()


@app.command()
def label(
    model: Annotated[str, typer.Option(envvar="CONVENE_LABEL_MODEL", help="The model that labels.")],
    url: Annotated[
        str, typer.Option(envvar="OPENAI_BASE_URL", help="An OpenAI-compatible endpoint. Its key is OPENAI_API_KEY.")
    ] = "https://api.openai.com/v1",
    check: Annotated[
        list[str] | None, typer.Option(metavar="MODEL[@URL]", help="A further model that checks the labels.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Label at most this many papers.")] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Papers in progress at once.")] = 8,
    requests_per_minute: Annotated[int | None, typer.Option(min=1, help="For each model.")] = None,
    tokens_per_minute: Annotated[int | None, typer.Option(min=1, help="For each model.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the estimate and send nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask after showing the estimate.")] = False,
    as_json: AsJson = False,
) -> None:
    """Have a language model name the expertise behind each paper. Sends it titles and abstracts."""
    from contextlib import closing

    import msgspec

    from convene.progress import console
    from etl import labelling
    from etl.labelling.answers import Answers
    from etl.labelling.model import Endpoint, Limits
    from etl.labels import papers_to_label, store_labels
    from graph.database import connect
    from server.library import sync

    labeller = Endpoint(model, url.rstrip("/"), os.environ.get("OPENAI_API_KEY", "").strip())
    endpoints = [labeller, *(_checker(text, labeller) for text in check or ())]
    settings = Settings.from_environment()
    with connect(settings) as database, closing(Answers(settings.home / "label-answers.sqlite")) as answers:
        papers = papers_to_label(database, model)[:limit]
        estimates = labelling.estimate(papers, endpoints, answers)
        for one in estimates:
            console.print(
                f"{one.model} at {one.host}: {one.requests:,} requests, "
                f"about {one.input_tokens:,} tokens in and {one.output_tokens:,} out"
            )
        if dry_run:
            if as_json:
                print_json({"papers": len(papers), "estimates": msgspec.to_builtins(estimates)})
            return
        if not yes and sys.stdin.isatty() and any(one.requests for one in estimates):
            typer.confirm("Send the titles and abstracts?", abort=True, err=True)
        limits = Limits(concurrency, requests_per_minute, tokens_per_minute)
        labels, report = labelling.label(papers, endpoints, answers, limits)
        # Labelling can take hours, in which a refresh may change a paper's text.
        unchanged = {paper.id for paper in set(papers) & set(papers_to_label(database, model))}
        store_labels(database, settings, {id: labels[id] for id in labels.keys() & unchanged}, model)
        sync(database, settings)
    if as_json:
        print_json(msgspec.to_builtins(report))
    else:
        _show(report)
    if report.failed and not labels:
        sys.exit(f"convene: No paper was labelled: {report.last_failure}. Try another model.")


def _checker(text: str, labeller: "Endpoint") -> "Endpoint":
    """The labeller's key goes to its own endpoint alone."""
    from dataclasses import replace

    model, at, rest = text.partition("@http")
    url = f"http{rest}".rstrip("/") if at else labeller.url
    key = labeller.api_key if url == labeller.url else os.environ.get("CONVENE_CHECK_API_KEY", "").strip()
    return replace(labeller, model=model, url=url, api_key=key, is_foreign=url != labeller.url)


def _show(report: "Report") -> None:
    say = terminal().print
    say(f"{report.model} labelled {report.labelled:,} papers and was unsure of {report.unsure:,}.")
    for check in report.checks:
        if checked := check.agreed + check.disagreed:
            say(f"{check.model} agreed on {check.agreed:,} of {checked:,} ({check.agreed / checked:.1%}).")
    if report.checks:
        say(f"Rejected by some: {len(report.disputed):,}. Rejected by all, and so withheld: {len(report.withheld):,}.")
    if report.failed:
        say(f"{report.failed:,} got no usable answer, the last because {report.last_failure}. Run again to retry them.")
    say(f"{report.tokens_used:,} tokens used.")
