from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.output import AsJson, print_json, terminal
from convene.errors import InvalidInputError
from convene.settings import Settings

if TYPE_CHECKING:
    from ml.evaluation.metrics import Result

app = typer.Typer()
INPUT_HELP = "Ask with the abstract, title, expertise, both, or 2 to 10 terms of expertise. Repeatable."


@app.command()
def evaluate(
    split: Annotated[Literal["time", "random", "folds"], typer.Option(help="How to hold works out.")] = "time",
    folds: Annotated[int, typer.Option(min=2, max=20, help="With --split folds.")] = 5,
    tasks: Annotated[int, typer.Option(min=2, help="The most held-out works to ask about.")] = 1000,
    inputs: Annotated[list[str] | None, typer.Option("--input", help=INPUT_HELP)] = None,
    spread: Annotated[list[float] | None, typer.Option(min=0, max=1, help="Also try this spread. Repeatable.")] = None,
    k: Annotated[int, typer.Option("--k", min=1, max=100, help="The depth of the ranking metrics.")] = 10,
    quick: Annotated[bool, typer.Option("--quick", help="Train as `train --quick` does, without PTF and RAG.")] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    plot: Annotated[Path | None, typer.Option(help="Also draw the results, as .png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure Convene and its baselines on your network. It trains on a copy, and changes nothing."""
    import msgspec

    from cli.scratch import scratch_network
    from graph import works
    from graph.database import connect
    from ml.evaluation.plot import save_plot
    from ml.evaluation.splits import INPUTS, splits
    from server.evaluation import Evaluation
    from server.training import choose_recipe

    forms = list(dict.fromkeys(inputs or ["abstract"]))
    if unknown := set(forms) - set(INPUTS):
        raise InvalidInputError(f"There is no input {min(unknown)!r}. Choose from {', '.join(INPUTS)}.")
    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir()):
        raise InvalidInputError(f"Cannot draw to {plot}. Name a .png, .svg or .pdf file in a folder that exists.")
    settings = Settings.from_environment()
    with connect(settings) as database:
        network = list(works.by_id(database, sorted(works.digests(database))).values())
    evaluation = Evaluation(choose_recipe(quick), forms, spread or [], k, seed)
    for one in splits(network, split, folds, tasks, seed):
        with scratch_network(settings, one.history) as pipeline:
            evaluation.add(one, pipeline)
    results = evaluation.results()
    if as_json:
        print_json({"split": split, "seed": seed, "results": msgspec.to_builtins(results)})
    else:
        _show(results)
    if plot:
        save_plot(results, plot)


def _show(results: Sequence["Result"]) -> None:
    from rich.table import Column, Table

    from ml.evaluation.baselines import REFERENCE

    for form, group in groupby(results, lambda result: result.input):
        rows = list(group)
        recall = next(iter(rows[0].metrics))
        names = Column(overflow="fold")
        table = Table(names, title=f"Input: {form}, {rows[0].tasks:,} tasks", box=None, padding=(0, 1, 0, 0))
        table.caption = f"Gain: in {recall} over {REFERENCE}, with its paired 95% confidence interval."
        for heading in (*rows[0].metrics, "concentration", "gain"):
            table.add_column(heading.partition("@")[0][:6], justify="right")
        for row in rows:
            gain = row.metrics[recall]
            means = [*(estimate.mean for estimate in row.metrics.values()), row.concentration]
            cells = (f"{mean:.3f}".lstrip("0") for mean in means)
            table.add_row(row.system, *cells, f"{gain.difference:+.3f}±{gain.difference_margin:.3f}".replace("0.", "."))
        terminal().print(table)
