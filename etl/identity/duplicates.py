"""Experts who were kept apart but may be one person, for the user to review."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from convene.names import block_of, compatible, name_of
from convene.phrases import organization_key
from convene.records import Author

CROWD = 20
"""Among more namesakes than this, an initial in common says nothing, and each is paired with this many at most."""


class UnsurePair(NamedTuple):
    first: str
    second: str
    reason: str


def likely_duplicates(people: Iterable[Author]) -> list[UnsurePair]:
    """Takes one Author for each expert. Apart from ORCIDs, the pairs of a block depend on that block alone."""
    people = sorted(people, key=lambda person: person.id)
    reasons: dict[tuple[str, str], str] = {}
    for block in _groups(people, lambda person: [block_of(person)]):
        namesakes = [block] if len(block) <= CROWD else _groups(block, lambda person: [name_of(person).first])
        for groups, reason in [
            (namesakes, "matching names"),
            (_groups(block, _organizations), "matching names and the same organization"),
        ]:
            for a, b in _pairs(groups):
                if compatible(a, b) and not (a.orcid and b.orcid):
                    reasons[a.id, b.id] = reason
    for a, b in _pairs(_groups(people, lambda person: [person.orcid] if person.orcid else [])):
        reasons[a.id, b.id] = "the same ORCID"
    return sorted(UnsurePair(*pair, reason) for pair, reason in reasons.items())


def _organizations(person: Author) -> set[str]:
    return set(filter(None, map(organization_key, person.orgs)))


def _groups(people: list[Author], keys: Callable[[Author], Iterable[Hashable]]) -> list[list[Author]]:
    groups: defaultdict[Hashable, list[Author]] = defaultdict(list)
    for person in people:
        for key in keys(person):
            groups[key].append(person)
    return [group for group in groups.values() if len(group) > 1]


def _pairs(groups: list[list[Author]]) -> Iterator[tuple[Author, Author]]:
    for group in groups:
        for place, person in enumerate(group, 1):
            for other in group[place : place + CROWD]:
                yield person, other
