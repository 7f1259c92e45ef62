"""Keeps each paper's expertise in step with its text, and with the phrases that the network's titles establish."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from convene.phrases import phrase_key
from convene.progress import track
from convene.records import Record
from etl import keyphrases
from etl.network.ledger import tally
from etl.network.model import Entry, Labels
from etl.network.papers import combined
from etl.network.workspace import Workspace
from graph.dossiers import marks


def update(workspace: Workspace) -> None:
    after = workspace.after
    if not (after.entries or workspace.before.entries):
        return
    titles = workspace.ledger.page("titles", dict[str, int])
    changes = _evidence(after.entries.values())
    changes.subtract(_evidence(workspace.before.entries.values()))
    moved = set()
    for key, change in changes.items():
        if keyphrases.tier(count := titles.get(key, 0)) != keyphrases.tier(count + change):
            moved.add(key)
        tally(titles, key, change)
    workspace.open(workspace.find("terms", moved))

    tiers = {key: keyphrases.tier(count) for key, count in titles.items() if count >= keyphrases.TIERS[0]}
    for id, group in track(after.entries.items(), "Finding expertise"):
        if isinstance(record := combined(group), Record):
            if not (topics := _given(record, group)):
                text = keyphrases.Text(record.title, record.abstract)
                topics = text.topics(tiers)
                workspace.terms[id] = marks(text.terms())
            after.works[id] = replace(after.works[id], topics=topics)


def terms_of(group: list[Entry]) -> list[int]:
    record = combined(group)
    if not isinstance(record, Record) or _given(record, group):
        return []
    return marks(keyphrases.Text(record.title, record.abstract).terms())


def labels_of(group: list[Entry]) -> Labels | None:
    return next((entry.labels for entry in group if entry.labels), None)


def keyed(skills: Iterable[str]) -> dict[str, str]:
    topics: dict[str, str] = {}
    for skill in skills:
        if key := phrase_key(skill):
            topics.setdefault(key, skill)
    return topics


def _given(record: Record, group: list[Entry]) -> dict[str, str]:
    labels = labels_of(group)
    return keyed([*record.skills, *(labels.areas if labels else ())])


def _evidence(groups: Iterable[list[Entry]]) -> Counter[str]:
    """A stated skill vouches for a phrase as a title does."""
    records = (item for item in map(combined, groups) if isinstance(item, Record))
    return Counter(key for record in records for key in keyphrases.evidence(record.title) | keyed(record.skills).keys())
