"""What is known of one person so far, and the weight of evidence that two such are the same."""

import math
from collections import Counter
from dataclasses import dataclass, field

from convene.names import Name, agreement

SHARED_ORGANIZATION = 2.6
OTHER_ORGANIZATION = -1.0
COAUTHOR_DISCOUNT = 0.5
"""Colleagues tend to come from one country, so their names coincide more often than strangers' do."""
SAME_FIRST_NAME = 0.5
RETURNING_SHARE = 0.3
"""Of the co-authors of a paper, the share who have written with that author before."""
UNSEEN_MEETINGS = 5
LONGEST_SILENCE_YEARS = 25
AFTER_LONGER_SILENCE = -2.0


@dataclass(slots=True, eq=False)
class Person:
    key: tuple[int, str, str, str]
    """The year, paper, name and id of the earliest mention. It orders people, whatever the order of the input."""
    ids: dict[str, str] = field(default_factory=dict)
    """At most one for each issuer: ORCID, a source, or the user."""
    mentions: list[int] = field(default_factory=list)
    names: set[Name] = field(default_factory=set)
    papers: set[str] = field(default_factory=set)
    years: set[int] = field(default_factory=set)
    orgs: set[str] = field(default_factory=set)
    coauthors: dict[str, frozenset[Name]] = field(default_factory=dict)
    """By block."""
    meetings: Counter[str] = field(default_factory=Counter)
    """The joint papers with each block."""

    def absorb(self, other: "Person") -> None:
        self.key = min(self.key, other.key)
        self.ids |= other.ids
        self.mentions += other.mentions
        self.names |= other.names
        self.papers |= other.papers
        self.years |= other.years
        self.orgs |= other.orgs
        self.meetings.update(other.meetings)
        for block, names in other.coauthors.items():
            self.coauthors[block] = self.coauthors.get(block, names) | names


def name_evidence(a: Person, b: Person) -> float | None:
    """None if they cannot be one person: by their ids, their names, or a paper that lists both."""
    if a.ids and any(b.ids.get(issuer, id) != id for issuer, id in a.ids.items()):
        return None
    if not a.papers.isdisjoint(b.papers):
        return None
    found = [agreement(x, y) for x in a.names for y in b.names]
    agreeing = [rarity for rarity in found if rarity is not None]
    # An id vouches for all of its spellings, and then one that agrees is enough.
    if not agreeing or (len(agreeing) < len(found) and not _shares_fullest_name(a, b)):
        return None
    return max(agreeing)


def _shares_fullest_name(a: Person, b: Person) -> bool:
    return any(
        one.ids and all(name in one.names or not name.first for name in other.names) and one.names & other.names
        for one, other in ((a, b), (b, a))
    )


def coauthor_evidence(a: Person, b: Person) -> float:
    """How much likelier the co-authors of one are if drawn in part from the other's, than if all are strangers."""
    few, many = sorted((a, b), key=lambda person: (len(person.coauthors), person.key))
    shared = few.coauthors.keys() & many.coauthors.keys()
    if not shared:
        return 0.0
    meetings = many.meetings.total() + UNSEEN_MEETINGS
    ratios = [1 - RETURNING_SHARE] * (len(few.coauthors) - len(shared))
    for block in shared:
        rarity = max(_coauthor_rarity(x, y) for x in few.coauthors[block] for y in many.coauthors[block])
        usual = many.meetings[block] / meetings
        ratios.append(1 - RETURNING_SHARE + RETURNING_SHARE * usual * 10**rarity)
    # Someone who has written much is the likelier to have written this too.
    prolific = math.log10(len(many.mentions))
    return max(0.0, math.fsum(map(math.log10, ratios))) + prolific


def _coauthor_rarity(a: Name, b: Name) -> float:
    return (agreement(a, b) or 0.0) + (SAME_FIRST_NAME if a.first and a.first == b.first else -COAUTHOR_DISCOUNT)


def context_evidence(a: Person, b: Person) -> float:
    evidence = coauthor_evidence(a, b)
    if not a.orgs.isdisjoint(b.orgs):
        evidence += SHARED_ORGANIZATION
    elif a.orgs and b.orgs:
        evidence += OTHER_ORGANIZATION
    if a.years and b.years and max(min(a.years) - max(b.years), min(b.years) - max(a.years)) > LONGEST_SILENCE_YEARS:
        evidence += AFTER_LONGER_SILENCE
    return evidence
