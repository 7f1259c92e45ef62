"""Sums up a person from their papers, their roster rows and the user's edits."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

import msgspec
from xxhash import xxh3_64_hexdigest

from convene.names import parse
from convene.phrases import organizations_in
from convene.records import Author, Profile
from convene.ties import MAX_TIE_AUTHORS, UNDATED_AGE_YEARS, tie_strength
from etl.identity import block_of
from etl.network.model import Edit, Work
from etl.network.topics import keyed
from graph.tables import Row

STATED_SKILL_WEIGHT = 3
"""A skill that a roster or an edit states counts like this many papers."""

Appearance = tuple[Work, Author]


class Expert:
    def __init__(self, id: str, appearances: list[Appearance], edit: Edit) -> None:
        self.id = id
        works = {work.id: work for work, _ in appearances}
        self._papers = [work for work in works.values() if not work.profile]
        has_profile = len(self._papers) < len(works)
        profiles = [work.profile for _, work in sorted(works.items()) if work.profile] if has_profile else []
        self.skills, self.biography, self._available = _stated(profiles, edit)
        self.digest = digest(self.biography, list(self.skills.values())) if self.biography or self.skills else None
        self.name = edit.name or _best_name(appearances) or id
        self.orcid = _commonest_orcid(appearances) if edit.orcid is None else edit.orcid
        self.organizations, self.affiliations = _organizations(appearances, edit)

    def row(self) -> Row:
        years = sorted([paper.year for paper in self._papers if paper.year])
        return (
            self.name,
            self.orcid or None,
            block_of(Author(self.name)),
            len(self._papers),
            years[0] if years else None,
            years[-1] if years else None,
            self._available,
            self.biography or None,
            list(self.skills.values()) or None,
            self.digest,
        )

    def expertise(self) -> dict[str, Row]:
        weights = dict.fromkeys(self.skills, STATED_SKILL_WEIGHT)
        for paper in self._papers:
            for key in paper.topics:
                weights[key] = weights.get(key, 0) + 1
        return dict(zip(weights, zip(weights.values()), strict=True))

    def ties(self, among: Collection[str], latest_year: int) -> dict[str, Row]:
        """A pair is filed under the lesser id."""
        joint: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for paper in self._papers:
            if 1 < len(paper.experts) <= MAX_TIE_AUTHORS:
                team = set(paper.experts)
                fact = (paper.year or 0, len(team))
                for other in team:
                    if other > self.id and other in among:
                        joint[other].append(fact)
        return {other: _tie(tuple(papers), latest_year) for other, papers in joint.items()}


def _stated(profiles: list[Profile], edit: Edit) -> tuple[dict[str, str], str, bool | None]:
    """Skills, biography and availability."""
    skills, biography, available = edit.skills, edit.biography, edit.available
    if profiles and skills is None:
        skills = [skill for profile in profiles for skill in profile.skills]
    if profiles and biography is None:
        biography = max((profile.biography for profile in profiles), key=len)
    if profiles and available is None:
        available = min((each.available for each in profiles if each.available is not None), default=None)
    return keyed(skills or ()), biography or "", available


def _organizations(appearances: list[Appearance], edit: Edit) -> tuple[dict[str, str], dict[str, Row]]:
    """By key: the name, and the last year. A roster and an edit speak of the present, which has no year."""
    if edit.orgs is None:
        stated = {(work.year or math.inf, org) for work, author in appearances if author.orgs for org in author.orgs}
    else:
        stated = {(math.inf, org) for org in edit.orgs}
    names: dict[str, str] = {}
    years: dict[str, Row] = {}
    for year, org in sorted(stated):
        for key, name in organizations_in(org).items():
            names[key], years[key] = name, (None if year == math.inf else year,)
    return names, years


def digest(*content: object) -> str:
    return xxh3_64_hexdigest(msgspec.msgpack.encode(content))


def appearances(works: Iterable[Work], of: Collection[str]) -> dict[str, list[Appearance]]:
    found = defaultdict(list)
    for work in works:
        for id, author in zip(work.experts, work.authors, strict=True):
            if id in of:
                found[id].append((work, author))
    return found


@lru_cache(maxsize=1 << 16)
def _tie(papers: tuple[tuple[int, int], ...], latest_year: int) -> Row:
    years = [year for year, _ in papers if year]
    strengths = (tie_strength(size, latest_year - year if year else UNDATED_AGE_YEARS) for year, size in papers)
    return len(papers), float(f"{math.fsum(strengths):.8g}"), min(years, default=None), max(years, default=None)


def _best_name(appearances: list[Appearance]) -> str:
    """A roster's, or else the commonest of the fullest spellings."""
    names = [author.name for _, author in appearances]
    if names.count(names[0]) == len(names):
        return names[0]
    counts = Counter(names)

    def merit(name: str, family: str, is_from_roster: bool) -> tuple[object, ...]:
        is_full = bool(parse(name, family).first)
        return bool(name), is_from_roster, is_full, not name.isupper(), not name.isascii(), counts[name], name

    spellings = {(author.name, author.family, bool(work.profile)) for work, author in appearances}
    return max(spellings, key=lambda spelling: merit(*spelling))[0]


def _commonest_orcid(appearances: list[Appearance]) -> str:
    stated = [author.orcid for _, author in appearances if author.orcid]
    return Counter(sorted(stated)).most_common(1)[0][0] if stated else ""
