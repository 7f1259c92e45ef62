"""The entry point: gathers the commands, and turns a failure into one message."""

import importlib
import pkgutil
import sys

import typer

from cli import commands
from convene.errors import ConveneError

app = typer.Typer(
    help="Describe a task, get the team for it, with reasons.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(module.name).app)


def main() -> None:
    try:
        app()
    except (ConveneError, OSError) as error:
        sys.exit(f"convene: {error}")
