"""Keeps each paper's expertise in step with its text, and with the phrases that the network's titles establish."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from convene.phrases import phrase_key
from convene.progress import progress
from convene.records import Record
from etl.keyphrases import TIERS, Finder, code_of
from etl.network.catalogue import tally
from etl.network.model import Entry, Labels
from etl.network.papers import combined
from etl.network.workspace import Workspace

MAX_SKILLS = 100
"""Each is linked to each author, so the later ones of a longer list are left out."""


def update(workspace: Workspace) -> None:
    """Settles the topics of every opened paper. It also opens those that a phrase's change of tier reaches."""
    before, after = workspace.before.entries, workspace.after.entries
    if not (before or after):
        return
    finder = Finder()
    titles = workspace.catalogue.titles
    changes = _evidence(finder, after.values())
    changes.subtract(_evidence(finder, before.values()))
    moved = []
    for code, change in changes.items():
        if bisect_right(TIERS, count := titles.get(code, 0)) != bisect_right(TIERS, count + change):
            moved.append(code)
        tally(titles, [code], change)
    workspace.open_marked("terms", moved)
    _settle(workspace, finder, after, titles)


def labels_of(group: list[Entry]) -> Labels | None:
    for entry in group:
        if entry.labels:
            return entry.labels
    return None


def keyed(skills: Iterable[str]) -> dict[str, str]:
    topics: dict[str, str] = {}
    for skill in skills:
        if key := phrase_key(skill):
            topics.setdefault(key, skill)
    return topics


def _settle(workspace: Workspace, finder: Finder, ids: Collection[str], titles: dict[int, int]) -> None:
    works, entries, _ = workspace.after
    texts = {}
    for id in ids:
        if isinstance(record := combined(entries[id]), Record):
            labels = labels_of(entries[id])
            if given := keyed([*record.skills[:MAX_SKILLS], *(labels.areas if labels else ())]):
                works[id] = replace(works[id], topics=given)
            else:
                texts[id] = record.title, record.abstract
    with progress("Finding expertise", len(texts)) as advance:
        for done, (id, found) in enumerate(zip(texts, finder.topics(list(texts.values()), titles), strict=True), 1):
            works[id], workspace.terms[id] = replace(works[id], topics=found.topics), found.terms
            if done % 1000 == 0:
                advance(1000)


def _evidence(finder: Finder, groups: Iterable[list[Entry]]) -> Counter[int]:
    """A stated skill vouches for a phrase as a title does."""
    records = [item for item in map(combined, groups) if isinstance(item, Record)]
    in_titles = finder.evidence([record.title for record in records])
    return Counter(
        code
        for record, codes in zip(records, in_titles, strict=True)
        for code in {*codes, *map(code_of, keyed(record.skills))}
    )
