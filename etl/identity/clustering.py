"""Joins the people of one name block, the best supported pairs first."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from convene.names import Name, agreement
from etl.identity.people import Person, context_evidence, name_evidence

SAME_PERSON = 6.0
"""Evidence, in powers of ten against chance, from which two people are joined."""
STAGES = (12.0, 9.0, 7.5, SAME_PERSON)
CLEAR_LEAD = 1.0
"""By how much a match must beat a rival that rules it out."""
NEIGHBOURS = 12
"""Each person is compared with this many others for each clue, which keeps a block of any size linear."""


class Match(NamedTuple):
    evidence: float
    first: Person
    second: Person


Weighed = dict[tuple[Person, int, Person, int], float]
"""The evidence for a pair, which holds until either of them gains a mention."""


def cluster(people: list[Person]) -> list[Person]:
    if len(people) == 1:
        return people
    contested = _contested_names(people)
    weighed: Weighed = {}
    matches = _matches(people, contested, weighed)
    for threshold in STAGES:
        while absorbed := _join(list(_unrivalled(matches, threshold))):
            people = [person for person in people if person not in absorbed]
            matches = _matches(people, contested, weighed)
    absorbed = _join(_sole_namesakes(people))
    return [person for person in people if person not in absorbed]


def _sole_namesakes(people: list[Person]) -> list[Match]:
    """A roster is written to describe the network, so a full name that only one author has is enough."""
    by_given_name: defaultdict[str, list[Person]] = defaultdict(list)
    for person in sorted(people, key=lambda person: person.key):
        by_given_name[max(person.names).first].append(person)
    by_given_name.pop("", None)
    return [
        Match(SAME_PERSON, *pair)
        for pair in by_given_name.values()
        if len(pair) == 2 and bool(pair[0].papers) != bool(pair[1].papers) and context_evidence(*pair) >= 0
    ]


def _contested_names(people: list[Person]) -> set[Name]:
    """Names that are known to fit more than one person, however rare they are elsewhere."""
    names = {name for person in people for name in person.names}
    by_first: defaultdict[str, list[Name]] = defaultdict(list)
    for name in names:
        by_first[name.first].append(name)

    def fitting(name: Name) -> list[Name]:
        others = by_first[name.first] + by_first[""] if name.first else names
        return [other for other in others if agreement(name, other) is not None]

    holders: defaultdict[tuple[Name, str], set[str]] = defaultdict(set)
    for person in people:
        for name, (issuer, id) in product(person.names, person.ids.items()):
            holders[name, issuer].add(id)
    contested = set()
    for name in {name for (name, _), ids in holders.items() if len(ids) > 1}:
        contested |= {other for other in fitting(name) if other.detail <= name.detail}
    for name in names - contested:
        fuller = [other for other in fitting(name) if other.detail > name.detail]
        if any(agreement(a, b) is None for a, b in combinations(fuller, 2)):
            contested.add(name)
    return contested


def _matches(people: list[Person], contested: set[Name], weighed: Weighed) -> list[Match]:
    """The best first."""
    matches = []
    for a, b in _pairs_to_compare(people):
        state = (a, len(a.mentions), b, len(b.mentions))
        if (evidence := weighed.get(state)) is None:
            evidence = weighed[state] = _evidence(a, b, contested)
        if evidence >= SAME_PERSON - CLEAR_LEAD:
            matches.append(Match(evidence, a, b))
    return sorted(matches, key=lambda match: (-match.evidence, match.first.key, match.second.key))


def _evidence(a: Person, b: Person, contested: set[Name]) -> float:
    if (by_name := name_evidence(a, b)) is None:
        return 0.0
    if (a.ids and b.ids) or a.names <= contested or b.names <= contested:
        by_name = min(by_name, SAME_PERSON - CLEAR_LEAD)
    return by_name + context_evidence(a, b)


def _pairs_to_compare(people: list[Person]) -> set[tuple[Person, Person]]:
    by_clue: defaultdict[str, list[Person]] = defaultdict(list)
    ordered = sorted(people, key=lambda person: (max(person.names), person.key))
    if len(ordered) <= 2 * NEIGHBOURS:
        return set(combinations(ordered, 2))
    for person in ordered:
        for clue in ("", *person.coauthors, *person.orgs):
            by_clue[clue].append(person)
    return {pair for alike in by_clue.values() for pair in _neighbours(alike)}


def _neighbours(people: list[Person]) -> Iterator[tuple[Person, Person]]:
    for place, person in enumerate(people):
        for other in people[place + 1 : place + 1 + NEIGHBOURS]:
            yield person, other


def _unrivalled(matches: list[Match], threshold: float) -> Iterator[Match]:
    """Leaves out a match where either side fits someone else nearly as well, who cannot be the other side."""
    options: defaultdict[Person, list[tuple[float, Person]]] = defaultdict(list)
    for evidence, a, b in matches:
        options[a].append((evidence, b))
        options[b].append((evidence, a))

    def has_rival(person: Person, partner: Person, evidence: float) -> bool:
        return any(
            rival is not partner and other_evidence > evidence - CLEAR_LEAD and name_evidence(rival, partner) is None
            for other_evidence, rival in options[person][:NEIGHBOURS]
        )

    for match in matches:
        evidence, a, b = match
        if evidence >= threshold and not has_rival(a, b, evidence) and not has_rival(b, a, evidence):
            yield match


def _join(matches: list[Match]) -> set[Person]:
    """Returns those who were absorbed."""
    heir: dict[Person, Person] = {}

    def current(person: Person) -> Person:
        while person in heir:
            person = heir[person]
        return person

    for match in matches:
        a, b = current(match.first), current(match.second)
        if a is not b and name_evidence(a, b) is not None:
            if len(a.mentions) < len(b.mentions):
                a, b = b, a
            a.absorb(b)
            heir[b] = a
    return set(heir)
