"""A user's own Cypher, which may read the graph and do nothing else.

A read session stops writes, but not `LOAD CSV`, administration, or a plugin that reaches outside. The query's plan
shows some of those, but hides whatever stands in a nested subquery. So the query's words are judged as well.
"""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import neo4j
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from convene.errors import InvalidInputError
from graph.database import Database

MAX_ROWS = 1_000_000
ROWS_PER_FETCH = 10_000

ALLOWED_PROCEDURES = (
    "db.index.fulltext.query",
    "db.index.vector.query",
    "db.labels",
    "db.propertyKeys",
    "db.relationshipTypes",
    "db.schema.",
)
ADMINISTRATIVE_OPERATORS = ("ShowSettings", "ShowTransactions", "TerminateTransactions")

PROCEDURES = "SHOW PROCEDURES YIELD name"
PLUGIN_FUNCTIONS = "SHOW USER DEFINED FUNCTIONS YIELD name"

UNICODE_ESCAPE = re.compile(r"\\u+([0-9a-f]{4})", re.IGNORECASE)


def run(database: Database, query: str, seconds: float) -> list[dict[str, Any]]:
    """The rows, as values that JSON can hold."""
    _judge_words(database, query)
    with database.session(neo4j.READ_ACCESS, ROWS_PER_FETCH) as session:
        try:
            with session.begin_transaction(timeout=seconds) as transaction:
                _judge_plan(transaction.run(f"EXPLAIN\n{query}").consume())
                rows = [_plain(dict(record)) for record in islice(transaction.run(query), MAX_ROWS + 1)]
                if len(rows) > MAX_ROWS:
                    raise InvalidInputError(f"The query returns over {MAX_ROWS:,} rows. Narrow it, or add a LIMIT.")
                return rows
        except neo4j.exceptions.Neo4jError as error:
            if "TransactionTimedOut" in error.code:
                raise InvalidInputError(f"The query ran past {seconds:g} s. Narrow it, or raise --timeout.") from error
            raise


def _judge_words(database: Database, query: str) -> None:
    """Looks for words in order, whatever lies between, so no comment, quote or escape can hide them."""
    procedures = [name for (name,) in database.read(PROCEDURES) if not name.startswith(ALLOWED_PROCEDURES)]
    forbidden = [
        "LOAD CSV FROM",
        *(f"CALL {name}" for name in procedures),
        *(name for (name,) in database.read(PLUGIN_FUNCTIONS)),
    ]
    words = _words(query)
    for phrase in forbidden:
        remaining = iter(words)
        if all(word in remaining for word in _words(phrase)):
            raise _refusal(f"use {phrase}")


def _words(text: str) -> list[str]:
    # Neo4j decodes these escapes before it parses, even in keywords, and once more in quoted names.
    for _ in range(2):
        text = UNICODE_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return re.findall(r"[^\W\d_]+", text.casefold())


def _judge_plan(summary: neo4j.ResultSummary) -> None:
    if summary.query_type != "r" or not summary.plan:
        raise _refusal("write, or run administration commands")
    if any(operator.startswith(ADMINISTRATIVE_OPERATORS) for operator in _operators(summary.plan)):
        raise _refusal("run administration commands")


def _operators(plan: dict[str, Any]) -> Iterator[str]:
    yield plan["operatorType"]
    for child in plan.get("children", ()):
        yield from _operators(child)


def _refusal(action: str) -> InvalidInputError:
    return InvalidInputError(
        f"A query here only reads the graph, so it cannot {action}. To change data, use `convene ingest` or `person`."
    )


def _plain(value: Any) -> Any:
    match value:
        case Node():
            return {"labels": sorted(value.labels), "properties": _plain(dict(value))}
        case Relationship():
            return {"type": value.type, "properties": _plain(dict(value))}
        case Path():
            return {"nodes": _plain(list(value.nodes)), "relationships": _plain(list(value.relationships))}
        case Date() | DateTime() | Duration() | Time():
            return value.iso_format()
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | Point() | bytes():
            return [_plain(item) for item in value]
        case float() if not math.isfinite(value):
            return None
    return value
