"""`convene cypher`: the user's own read-only query."""

import json
from typing import Annotated, Any

import typer

from cli.output import AsJson, print_json, terminal
from convene.settings import Settings

app = typer.Typer()

CONTROL_CHARACTERS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


@app.command()
def cypher(
    query: Annotated[str, typer.Argument(help="For example: MATCH (e:Expert) RETURN e.name LIMIT 5")],
    timeout: Annotated[int, typer.Option(min=1, max=86_400, help="Stop the query after this many seconds.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Run a Cypher query that only reads."""
    from graph import console
    from graph.database import connect

    with connect(Settings.from_environment()) as database:
        rows = console.run(database, query, timeout)
    if as_json:
        print_json(rows)
    elif rows:
        _print_table(rows)
    else:
        print("No rows.")


def _print_table(rows: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in rows[0]), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(_show(value).translate(CONTROL_CHARACTERS) for value in row.values()))
    terminal().print(table)


def _show(value: Any) -> str:
    """Graph elements look as they do in Cypher, with a node's name standing for its properties."""
    match value:
        case {"labels": [*labels], "properties": {**properties}}:
            caption = properties.get("name") or properties.get("title") or properties.get("id") or ""
            return "(" + f"{''.join(f':{label}' for label in labels)} {caption}".strip() + ")"
        case {"type": kind, "properties": {}}:
            return f"[:{kind}]"
        case {"nodes": [*nodes], "relationships": [*steps]} if len(nodes) == len(steps) + 1:
            return "-".join(
                map(_show, [nodes[0], *(part for pair in zip(steps, nodes[1:], strict=True) for part in pair)])
            )
        case list():
            return f"[{', '.join(map(_show, value))}]"
        case str():
            return value
    return json.dumps(value, ensure_ascii=False, default=str)
