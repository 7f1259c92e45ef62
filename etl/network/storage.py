"""A dossier's entries as Neo4j holds them. A paper's only record leaves its text to the Paper node."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from convene.records import Record
from etl.network.model import Entry
from graph import dossiers
from graph.database import Database
from graph.tables import Row

_decode = msgspec.json.Decoder(list[Entry]).decode


def dossier_row(group: list[Entry]) -> Row:
    if record := _only_record(group):
        group = [replace(group[0], item=replace(record, title="", abstract=""))]
    return msgspec.json.encode(group).decode(), [entry.source for entry in group]


def stored_entries(database: Database, ids: Sequence[str]) -> Iterator[tuple[str, list[Entry]]]:
    for id, text, title, abstract in dossiers.entries(database, ids):
        if record := _only_record(group := _decode(text)):
            record.title, record.abstract = title, abstract
        yield id, group


def _only_record(group: list[Entry]) -> Record | None:
    return item if len(group) == 1 and isinstance(item := group[0].item, Record) else None
