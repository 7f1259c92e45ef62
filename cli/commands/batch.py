from pathlib import Path
from typing import Annotated

import typer

from cli.answering import open_pipeline
from cli.options import GeneratorName
from cli.output import AsJson, print_json
from convene.settings import Settings

app = typer.Typer()


@app.command()
def batch(
    tasks: Annotated[Path, typer.Argument(help='JSON Lines of {"id", "task", "skills"}.', exists=True, dir_okay=False)],
    out: Annotated[Path, typer.Option(help="Where to write one JSON line for each task.", dir_okay=False)],
    generator: GeneratorName = "",
    as_json: AsJson = False,
) -> None:
    """Write the 100 best experts and a team for each task of a file."""
    from server.batch import answer_tasks, read_tasks

    checked = read_tasks(tasks)
    with open_pipeline(Settings.from_environment()) as pipeline:
        counts = answer_tasks(pipeline, checked, out, generator)
    if as_json:
        print_json(counts)
    else:
        print(f"Wrote {counts['tasks']:,} answers to {out}. {counts['unmatched']:,} tasks matched nothing.")
