"""Files each changed work in the catalogue, under all that a later change may reach it by."""

import msgspec

from etl.network.catalogue import Card, marks
from etl.network.papers import keys_of
from etl.network.people import handles_of
from etl.network.workspace import Workspace


def update(workspace: Workspace) -> None:
    cards, encode = workspace.catalogue.cards, msgspec.msgpack.Encoder().encode
    for id in workspace.before.works.keys() - workspace.after.works.keys():
        del cards[id]
    for id, group in workspace.after.entries.items():
        work = workspace.after.works[id]
        cards[id] = Card(
            work=msgspec.Raw(encode(work)),
            entries=tuple((*entry.key, entry.digest) for entry in group),
            keys=marks(key for entry in group for key in keys_of(entry)).tobytes(),
            people=marks({*work.experts, *(each for author in work.authors for each in handles_of(author))}).tobytes(),
            terms=workspace.terms.get(id, b""),
        )
