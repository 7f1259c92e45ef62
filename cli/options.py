"""Options that several commands share."""

import sys
from typing import Annotated

import typer

TaskText = Annotated[
    str,
    typer.Argument(
        metavar="TEXT",
        help="The task, from one sentence to an abstract, or - to read it from standard input.",
        callback=lambda text: sys.stdin.read() if text == "-" else text,
        show_default=False,
    ),
]
Skills = Annotated[list[str] | None, typer.Option("--skill", help="Expertise to cover. Repeatable.")]
GeneratorName = Annotated[str, typer.Option(help="retrieval, ptf or rag: that generator alone, not reranked.")]
