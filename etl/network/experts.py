"""Sums up a person from their papers, their roster rows and the user's edits."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import msgspec
from xxhash import xxh3_64_hexdigest

from convene.names import parse
from convene.phrases import organizations_in
from convene.records import Author
from convene.ties import UNDATED_AGE_YEARS, tie_strength
from etl.identity import block_of
from etl.network.model import Edit
from etl.network.resumes import UNDATED, JointPaper, Resume, Signature
from etl.network.topics import keyed
from graph.tables import Row

STATED_SKILL_WEIGHT = 3
"""A skill that a roster or an edit states counts like this many papers."""


class Expert:
    def __init__(self, id: str, resume: Resume, edit: Edit) -> None:
        self._resume = resume
        self.skills, self.biography, self._available = _stated(resume, edit)
        self.digest = digest(self.biography, list(self.skills.values())) if self.biography or self.skills else None
        name, orcid = _best_of(resume.signatures)
        self.name, self.orcid = edit.name or name or id, orcid if edit.orcid is None else edit.orcid
        places = resume.places if edit.orgs is None else [(UNDATED, org) for org in edit.orgs]
        self.organizations, self.affiliations = _organizations(places) if places else ({}, {})

    def row(self) -> Row:
        years = sorted(filter(None, self._resume.years))
        return (
            self.name,
            self.orcid or None,
            block_of(Author(self.name)),
            sum(self._resume.years.values()),
            years[0] if years else None,
            years[-1] if years else None,
            self._available,
            self.biography or None,
            list(self.skills.values()) or None,
            self.digest,
        )

    def ties(self, others: Iterable[str], latest_year: int) -> dict[str, Row]:
        joint = self._resume.joint
        return {other: _tie(tuple(joint[other]), latest_year) for other in others if other in joint}


def expertise(resume: Resume, edit: Edit, keys: Iterable[str]) -> dict[str, Row]:
    """In these topics, and in the stated skills."""
    papers = resume.topics
    weights: dict[str, Row] = {key: (papers[key],) for key in keys if key in papers}
    for key in _stated(resume, edit)[0]:
        weights[key] = (papers.get(key, 0) + STATED_SKILL_WEIGHT,)
    return weights


def digest(*content: object) -> str:
    return xxh3_64_hexdigest(msgspec.msgpack.encode(content))


def _stated(resume: Resume, edit: Edit) -> tuple[dict[str, str], str, bool | None]:
    """Skills, biography and availability."""
    skills, biography, available = edit.skills, edit.biography, edit.available
    if resume.profiles:
        profiles = [resume.profiles[id] for id in sorted(resume.profiles)]
        if skills is None:
            skills = [skill for profile in profiles for skill in profile.skills]
        if biography is None:
            biography = max((profile.biography for profile in profiles), key=len)
        if available is None:
            available = min((each.available for each in profiles if each.available is not None), default=None)
    return keyed(skills or ()), biography or "", available


def _best_of(signatures: Mapping[Signature, int]) -> tuple[str, str]:
    """A roster's name or else the commonest of the fullest spellings, and the commonest ORCID."""
    if len(signatures) == 1:
        ((name, _, orcid, _),) = signatures
        return name, orcid
    names, orcids = Counter[str](), Counter[str]()
    for (name, _, orcid, _), count in signatures.items():
        names[name] += count
        orcids[orcid] += count

    def merit(signature: Signature) -> tuple[object, ...]:
        name, family, _, is_from_roster = signature
        is_full = bool(parse(name, family).first)
        return bool(name), is_from_roster, is_full, not name.isupper(), not name.isascii(), names[name], name

    return max(signatures, key=merit)[0], min(orcids, key=lambda orcid: (not orcid, -orcids[orcid], orcid))


def _organizations(places: Iterable[tuple[int, str]]) -> tuple[dict[str, str], dict[str, Row]]:
    """By key: the name, and the last year. What has no year speaks of the present."""
    names: dict[str, str] = {}
    years: dict[str, Row] = {}
    for year, org in sorted(places, key=lambda place: (place[0] == UNDATED, place)):
        for key, name in organizations_in(org).items():
            names[key], years[key] = name, (year or None,)
    return names, years


@lru_cache(maxsize=1 << 16)
def _tie(papers: tuple[JointPaper, ...], latest_year: int) -> Row:
    years = [year for year, _ in papers if year]
    strengths = (tie_strength(size, latest_year - year if year else UNDATED_AGE_YEARS) for year, size in papers)
    return len(papers), float(f"{math.fsum(strengths):.8g}"), min(years, default=None), max(years, default=None)
