"""Sums up a person from their papers, their roster rows and the user's edits."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain

import msgspec
from xxhash import xxh3_64_hexdigest

from convene.names import name_of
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
        self._appearances = appearances
        self._edit = edit
        works = {work.id: work for work, _ in appearances}
        self._papers = [work for work in works.values() if not work.profile]
        self._profiles: list[Profile] = []
        if len(self._papers) < len(works):
            self._profiles = [work.profile for _, work in sorted(works.items()) if work.profile]
        stated = chain.from_iterable(profile.skills for profile in self._profiles)
        self.skills = keyed(stated if edit.skills is None else edit.skills)
        self.name = edit.name or _best_name(appearances) or id
        self.orcid = _commonest(author.orcid for _, author in appearances) if edit.orcid is None else edit.orcid
        self.organizations, self.affiliations = self._organizations()
        biographies = (profile.biography for profile in self._profiles)
        self.biography = max(biographies, key=len, default="") if edit.biography is None else edit.biography
        self.digest = digest(self.biography, list(self.skills.values())) if self.biography or self.skills else None

    def row(self) -> Row:
        years = [paper.year for paper in self._papers if paper.year]
        if (available := self._edit.available) is None:
            available = min((each.available for each in self._profiles if each.available is not None), default=None)
        return (
            self.name,
            self.orcid or None,
            block_of(Author(self.name)),
            len(self._papers),
            min(years, default=None),
            max(years, default=None),
            available,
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

    def _organizations(self) -> tuple[dict[str, str], dict[str, Row]]:
        """By key: the name, and the last year. A roster and an edit speak of the present, which has no year."""
        stated: Iterable[tuple[str, float]]
        if self._edit.orgs is None:
            stated = ((org, work.year or math.inf) for work, author in self._appearances for org in author.orgs)
        else:
            stated = ((org, math.inf) for org in self._edit.orgs)
        names: dict[str, str] = {}
        years: dict[str, Row] = {}
        for org, year in sorted(stated, key=lambda pair: pair[::-1]):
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
    if len(set(names)) == 1:
        return names[0]
    counts = Counter(names)

    def merit(appearance: Appearance) -> tuple[object, ...]:
        work, author = appearance
        name = author.name
        is_full = bool(name_of(author).first)
        return bool(name), bool(work.profile), is_full, not name.isupper(), not name.isascii(), counts[name], name

    return max(appearances, key=merit)[1].name


def _commonest(values: Iterable[str]) -> str:
    stated = sorted(filter(None, values))
    return Counter(stated).most_common(1)[0][0] if stated else ""
