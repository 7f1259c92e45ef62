"""Finds the institution in an affiliation, however it is abbreviated and whatever department or address is with it."""

import re
from enum import IntEnum
from functools import lru_cache

from convene.phrases.topics import MAX_KEY_LENGTH, words_of

MAX_CHARACTERS = 2_000
"""A longer affiliation is a pasted page, and is read only so far."""

# Each word is cut down to the form that Web of Science gives it.
_ABBREVIATIONS = {
    "univ": r"uni|universi[td]\w*|uniwersytet|univerzita|hochschule",
    "inst": r"institu[tc]\w*|istituto",
    "technol": r"tech|techn[io]\w+",
    "natl": r"nat|nationa\w+|nacional",
    "acad": r"academ\w+",
    "sci": r"sciences?",
    "coll": r"college",
    "hosp": r"hospitals?",
    "ctr": r"cent(er|re)s?",
    "lab": r"labs|laborato\w+",
    "res": r"research",
    "med": r"medic(al|ine)",
    "hlth": r"health",
    "polytech": r"pol[iy]tec\w+",
    "fed": r"federale?",
    "calif": r"california",
    "penn": r"pennsylvania",
    "agr": r"agricultur\w+",
    "st": r"saint",
    "dept": r"dep|dpt|d[ei]part[ae]?ment\w*",
    "sch": r"school",
    "fac": r"facul\w+|fakult\w+",
    "div": r"division",
    "grp": r"group",
}
_ABBREVIATED = re.compile("|".join(f"(?P<{short}>{long})" for short, long in _ABBREVIATIONS.items()))
_SKIPPED = re.compile(
    r"the|of|at|and|for|in|d|de|del|degli|studi|di|do|da|zu|fur|inc|ltd|llc|gmbh|corp|corporation|co|plc"
)
_ACRONYMS = {
    "caltech": "calif inst technol",
    "cmu": "carnegie mellon univ",
    "epfl": "ecole polytech fed lausanne",
    "iit": "indian inst technol",
    "mit": "massachusetts inst technol",
    "nyu": "new york univ",
    "uc": "univ calif",
    "ucl": "univ coll london",
    "ucla": "univ calif los angeles",
    "ucsd": "univ calif san diego",
}
_WITH_CAMPUSES = re.compile(r"univ calif|calif state univ|indian inst technol")
"""Each campus of these is an institution of its own."""

_NO_ORGANIZATION = re.compile(
    r"(independent|freelance|private|individual|retired)( (res|researcher|scholar|scientist|consultant|practice))?"
    r"|(no|not|without) (affiliation|affiliated|available|applicable|provided|specified|institution)"
    r"|none|null|nan|n a|na|unknown|unaffiliated|other|freelancer|self( employed)?|student|tbd"
    r"|usa?|uk|china|japan|germany|france|india|italy|spain|canada|brazil|australia|united (states|kingdom)|[\d ]*"
)
_SEGMENT = re.compile(r"[,/|\n]|\s[-\u2013]\s| at the | of (?:the )?(?=\w+ Academy)")
_ASIDE = re.compile(r"\([^()]*\)|(?<!\S)[^\s@]+@\S+|(corresponding author|\b(tel|fax)\.?:).*|\bn/a\b", re.I)
_LEADING_UNIT = re.compile(r"^(dep|school|faculty|division|inst|cent|lab)\S* .+ (?=univ\S* of )", re.IGNORECASE)
_TRAILING_UNIT = re.compile(r"(?<=university) (dep\S+|school|faculty|medical (school|cent)).*", re.IGNORECASE)
_COMPANY_LAB = re.compile(r"(google|microsoft|ibm|amazon|meta|facebook|adobe|apple|nvidia|huawei|tencent|alibaba) .*")


class _Kind(IntEnum):
    """The least stands highest in an organization."""

    UNIVERSITY = 0
    INSTITUTION = 1
    INSTITUTE = 2
    PLAIN = 3
    DEPARTMENT = 4


_KINDS = [
    (
        _Kind.DEPARTMENT,
        re.compile(r"^(campus|dept|div|fac|sch|coll|grad|graduate|chair|section|unit|program)\b|\b(dept|grp|team)$"),
    ),
    (_Kind.UNIVERSITY, re.compile(r"\b(univ|polytech|inst technol|eth|tu)\b")),
    (_Kind.INSTITUTION, re.compile(r"\b(acad|coll|hosp|natl|council|agency|ministry|foundation|clinic|museum|cnrs)\b")),
    (_Kind.INSTITUTE, re.compile(r"\b(inst|sch|ctr|lab)\b")),
]


def organization_key(text: str) -> str:
    """Empty where the text names no organization."""
    return next(iter(organizations_in(text)), "")


@lru_cache(maxsize=1 << 16)
def organizations_in(affiliation: str) -> dict[str, str]:
    """Keys with their names as written."""
    found: dict[str, str] = {}
    for part in affiliation[:MAX_CHARACTERS].split(";"):
        for name in _institutions(part):
            found.setdefault(_normal(name).replace(" ", "")[:MAX_KEY_LENGTH], name)
    return found


def _institutions(affiliation: str) -> list[str]:
    segments = [" ".join(segment.split()).strip(" .") for segment in _SEGMENT.split(_ASIDE.sub("", affiliation))]
    if _NO_ORGANIZATION.fullmatch(_normal(segments[0])) and all(_kind(segment) is _Kind.PLAIN for segment in segments):
        return []  # The rest is an address.
    segments = [_without_unit(segment) for segment in segments if not _NO_ORGANIZATION.fullmatch(_normal(segment))]
    kinds = list(map(_kind, segments))
    if _Kind.UNIVERSITY in kinds:
        return [
            f"{segment}, {following}"
            if _is_campus(following) and _WITH_CAMPUSES.fullmatch(_normal(segment))
            else segment
            for segment, following, kind in zip(segments, [*segments[1:], ""], kinds, strict=True)
            if kind is _Kind.UNIVERSITY
        ]
    return [segments[kinds.index(min(kinds))]] if segments else []


def _is_campus(segment: str) -> bool:
    return bool(segment) and _kind(segment) is _Kind.PLAIN


def _without_unit(segment: str) -> str:
    return _TRAILING_UNIT.sub("", _LEADING_UNIT.sub("", segment))


def _kind(segment: str) -> _Kind:
    normal = _normal(segment)
    if _COMPANY_LAB.fullmatch(f"{normal} "):
        return _Kind.INSTITUTION
    return next((kind for kind, pattern in _KINDS if pattern.search(normal)), _Kind.PLAIN)


@lru_cache(maxsize=1 << 16)
def _normal(segment: str) -> str:
    words = [_ACRONYMS.get(word, word) for word in words_of(segment) if not _SKIPPED.fullmatch(word)]
    normal = " ".join(str(match.lastgroup) if (match := _ABBREVIATED.fullmatch(word)) else word for word in words)
    return _COMPANY_LAB.sub(r"\1", normal) if _COMPANY_LAB.fullmatch(normal) else normal
