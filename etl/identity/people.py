"""What is known of one person so far, and the weight of evidence that two such are the same."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from etl.identity.names import Name, agreement

SHARED_ORGANIZATION = 2.5
OTHER_ORGANIZATION = -1.0
COAUTHOR_DISCOUNT = 0.5
"""Colleagues tend to come from one country, so their names coincide more often than strangers' do."""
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

    def meet(self, coauthors: Iterable[tuple[str, frozenset[Name]]]) -> None:
        for block, names in coauthors:
            known = self.coauthors.get(block)
            self.coauthors[block] = names if known is None else known | names

    def absorb(self, other: "Person") -> None:
        self.key = min(self.key, other.key)
        self.ids |= other.ids
        self.mentions += other.mentions
        self.names |= other.names
        self.papers |= other.papers
        self.years |= other.years
        self.orgs |= other.orgs
        self.meet(other.coauthors.items())


def name_evidence(a: Person, b: Person) -> float | None:
    """None if they cannot be one person: by their ids, their names, or a paper that lists both."""
    if any(b.ids.get(issuer, id) != id for issuer, id in a.ids.items()) or not a.papers.isdisjoint(b.papers):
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


def context_evidence(a: Person, b: Person) -> float:
    """Co-authors and organizations in common, less the odds of finding them by chance."""
    evidence = 0.0
    if shared := a.coauthors.keys() & b.coauthors.keys():
        chance = math.log10(len(a.coauthors) * len(b.coauthors)) + COAUTHOR_DISCOUNT
        evidence += math.fsum(
            max(0.0, max(agreement(x, y) or 0.0 for x in a.coauthors[block] for y in b.coauthors[block]) - chance)
            for block in shared
        )
    if not a.orgs.isdisjoint(b.orgs):
        evidence += SHARED_ORGANIZATION
    elif a.orgs and b.orgs:
        evidence += OTHER_ORGANIZATION
    if a.years and b.years and max(min(a.years) - max(b.years), min(b.years) - max(a.years)) > LONGEST_SILENCE_YEARS:
        evidence += AFTER_LONGER_SILENCE
    return evidence
