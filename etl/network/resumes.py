"""What a person's works add up to, in counts that one work can be put into or taken out of without the others."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from convene.records import Profile
from convene.ties import MAX_TIE_AUTHORS
from etl.network.catalogue import tally
from etl.network.model import Outline

UNDATED = 0

Signature = tuple[str, str, str, bool]
"""A name, a family name, an ORCID, and whether a roster gives them."""
JointPaper = tuple[int, int]
"""Its year and its number of authors."""
Seats = list[tuple[Outline, int]]
"""Works, each with a place in its list of authors."""


class Resume(Struct, array_like=True, gc=False):
    signatures: dict[Signature, int] = {}
    places: dict[tuple[int, str], int] = {}
    """By year and affiliation."""
    years: dict[int, int] = {}
    topics: dict[str, int] = {}
    joint: dict[str, list[JointPaper]] = {}
    """By co-author. A pair is filed under the lesser id."""
    profiles: dict[str, Profile] = {}

    def count(self, seats: Seats, sign: int) -> None:
        """Puts them in with 1, and takes them out with -1."""
        last = None
        for work, place in seats:
            author, id, year = work.authors[place], work.experts[place], work.year or UNDATED
            tally(self.signatures, [(author.name, author.family, author.orcid, bool(work.profile))], sign)
            if author.orgs:
                tally(self.places, [(year, org) for org in author.orgs], sign)
            if work is last:  # A correction can seat one person twice.
                continue
            last = work
            if work.profile and sign > 0:
                self.profiles[work.id] = work.profile
            elif work.profile:
                del self.profiles[work.id]
            else:
                tally(self.years, [year], sign)
                tally(self.topics, work.topics, sign)
                if len(work.experts) <= MAX_TIE_AUTHORS:
                    self._count_joint(id, set(work.experts), year, sign)

    def _count_joint(self, id: str, team: set[str], year: int, sign: int) -> None:
        paper = year, len(team)
        for other in team:
            if other > id and sign > 0:
                self.joint.setdefault(other, []).append(paper)
            elif other > id:
                self.joint[other].remove(paper)
                if not self.joint[other]:
                    del self.joint[other]


def seats_by_expert(works: Iterable[Outline]) -> dict[str, Seats]:
    seats = defaultdict(list)
    for work in works:
        for place, id in enumerate(work.experts):
            seats[id].append((work, place))
    return seats


def topics_and_partners(seats: Seats) -> tuple[Iterable[str], Iterable[str]]:
    teams = (work.experts for work, _ in seats if len(work.experts) <= MAX_TIE_AUTHORS)
    return {key for work, _ in seats for key in work.topics}, {id for team in teams for id in team}
