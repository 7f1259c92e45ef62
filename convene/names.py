"""Compares personal names. Rarities are powers of ten: at 5.0, one researcher in 100,000 has that name."""

import re
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

from convene.common_names import FAMILY_NAMES, GIVEN_NAMES
from convene.records import Author

UNLISTED_FAMILY_NAME = 5.0
IDEOGRAPHIC_NAME = 4.5
INITIAL = 1.1
COMMON_GIVEN_NAME = 2.0
UNLISTED_GIVEN_NAME = 3.4

_WORD = re.compile(r"[A-Za-z\d]+(?:-[A-Za-z\d]+)*")
_ASIDE = re.compile(r"['`]|\(.*?\)")
_IGNORED = re.compile(r"jr|sr|ii|iii|iv|dr|prof|phd|\d+")
_IDEOGRAPHS = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")
_PARTICLES = frozenset({"da", "das", "de", "del", "della", "den", "der", "di", "do", "dos", "la", "le", "van", "von"})
_COMMON_GIVEN_NAMES = frozenset(GIVEN_NAMES.split())


def _without_umlaut_e(word: str) -> str:
    """Mueller is Müller, but Xue is not Xu."""
    return word.replace("ae", "a").replace("oe", "o").replace("ue", "u") if len(word) > 4 else word


_FAMILY_RARITY = {
    _without_umlaut_e(name): rarity for rarity, names in reversed(FAMILY_NAMES.items()) for name in names.split()
}


class Name(NamedTuple):
    """In lower-case ASCII. "Kwan-Liu J. Ma" is ("ma", "kwanliu", "klj", ())."""

    family: str
    """Its last word alone, on which sources agree best."""
    first: str
    """Empty where only an initial is known."""
    initials: str
    middle: tuple[str, ...]
    """Those that are spelled out."""

    @property
    def block(self) -> str:
        return f"{self.family} {self.initials[:1]}".strip()

    @property
    def detail(self) -> int:
        return len(self.first) + len(self.initials) + len(self.middle)


@lru_cache(maxsize=1 << 20)
def parse(written: str, family: str = "") -> Name:
    if _IDEOGRAPHS.search(written):  # Different names sound alike, so these are not transliterated.
        return Name(family + written.removesuffix(family).replace(" ", ""), "", "", ())
    words = _WORD.findall(_ASIDE.sub("", anyascii(written)))
    if len(words) > 2:
        words = [word for word in words if not _IGNORED.fullmatch(word.lower()) or word in family] or words
    if not words:
        return Name(written, "", "", ())
    *given, last = words
    given = [*given[:1], *(word for word in given[1:] if word.lower() not in _PARTICLES)]
    spelled, initials = [], ""
    for word in given:
        if _is_run_of_initials(word, shouting=last.isupper()):
            spelled.append("")
            initials += word.replace("-", "").lower()
        else:
            spelled.append(_without_umlaut_e(word.replace("-", "").lower()))
            initials += "".join([part[0] for part in word.lower().split("-")])
    surname = _without_umlaut_e(last.lower().rpartition("-")[2])
    return Name(surname, spelled[0] if spelled else "", initials, tuple(filter(None, spelled[1:])))


def _is_run_of_initials(word: str, shouting: bool) -> bool:
    if len(word) == 2 * word.count("-") + 1:
        return True
    return word.isupper() and len(word) <= 3 and not (shouting and len(word) == 3 and re.search("[AEIOU]", word))


def name_of(author: Author) -> Name:
    return parse(author.name, author.family)


def block_of(author: Author) -> str:
    """Only an id can join mentions of two blocks. An author without a name is a block of one."""
    return name_of(author).block or author.id or author.orcid


def compatible(a: Author, b: Author) -> bool:
    """Whether the two names could be one person's."""
    return bool(a.name) and agreement(name_of(a), name_of(b)) is not None


@lru_cache(maxsize=1 << 18)
def agreement(a: Name, b: Name) -> float | None:
    """The rarity of what two names have in common, or None if they cannot be one person's."""
    if a.block != b.block:
        return None
    family = _FAMILY_RARITY.get(a.family, UNLISTED_FAMILY_NAME)
    if not a.initials:
        return family + INITIAL if a.family.isascii() else IDEOGRAPHIC_NAME
    if a.first and b.first and a.first != b.first:
        if a.first + "".join(a.middle) == b.first + "".join(b.middle):
            return family + UNLISTED_GIVEN_NAME
        if not _is_short_form(*sorted((a.first, b.first), key=len)):
            return None
    fewer, more = sorted((a.initials, b.initials), key=len)
    remaining = iter(more)
    if not all(initial in remaining for initial in fewer):
        return None
    if len(a.middle) == len(b.middle) and any(x[0] == y[0] and x != y for x, y in zip(a.middle, b.middle, strict=True)):
        return None
    given = INITIAL
    if a.first and a.first == b.first:
        given = COMMON_GIVEN_NAME if a.first in _COMMON_GIVEN_NAMES or len(a.first) <= 4 else UNLISTED_GIVEN_NAME
    if len(fewer) > 1:
        return family + given + INITIAL
    # Most people either always or never give their middle initial.
    return family + given - (INITIAL if len(more) > 1 and given == INITIAL else 0)


def _is_short_form(short: str, long: str) -> bool:
    """Chris for Christopher, but not Daniel for Daniela or Yong for Yongjie."""
    return long in _COMMON_GIVEN_NAMES and long.startswith(short) and 3 <= len(short) <= len(long) - 3
