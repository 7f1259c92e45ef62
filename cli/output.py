"""Standard output: text for people, or JSON alone."""

import json
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from google.protobuf.message import Message
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]


@cache
def terminal() -> "Console":
    """Markup is off, so names and titles print as they are."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def print_message(message: "Message") -> None:
    from google.protobuf.json_format import MessageToDict

    print_json(MessageToDict(message, always_print_fields_with_no_presence=True))
