"""The entry point: gathers the commands, and turns a failure into one message."""

import gc
import importlib
import pkgutil
import sys
from io import TextIOWrapper
from typing import cast

import typer

from cli import commands
from cli.answering import keeping_server_current
from convene.errors import ConveneError, message_of
from convene.settings import Settings

OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Imports make many objects and no garbage. With the usual 700, collecting takes a tenth of a short command."""


def application(command: str = "") -> typer.Typer:
    """With every command, or only those of the module that is named after `command`, which starts sooner."""
    app = typer.Typer(
        help="Describe a task, get the team for it, with reasons.",
        callback=lambda: None,  # Without one, a lone command would not be called by its name.
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [command] if command in modules else modules:
        app.add_typer(importlib.import_module(f"{commands.__name__}.{name}").app)
    return app


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # A locale may have no letters for a name.
    try:
        with keeping_server_current(Settings.from_environment()):
            application(*sys.argv[1:2])()
    except (ConveneError, OSError) as error:
        sys.exit(f"convene: {message_of(error)}")
