"""Authors, from the many ways in which sources write names and ids."""

import re
from collections.abc import Iterable
from functools import lru_cache

from convene.records import Author
from etl.readers.text import MISSING, distinct, from_latex, in_columns, orcid_in, plain, prefixed, unescaped

MAX_NAME_CHARACTERS = 300

_PLACEHOLDER_IDS = MISSING | {
    prefix + author
    for author in ("A9999999999", "A5317838346")
    for prefix in ("", "openalex:", "https://openalex.org/")
}
_NOBODY = re.compile(r"\[?(anon(ymous|\.)?|unknown|others|et\.? al\.?|no author( name)?s? (available|listed))\]?", re.I)
_SUFFIX = re.compile(r"[JS]r\.?|I{2,3}|IV|2nd|3rd|4th")
_INITIALS = re.compile(r"(?:[A-ZÀ-ÞĆČĎİŁŘŚŞŠŹŻŽ](?:[a-z]?\.)?-?){1,4}")
_DEGREE = re.compile(r"Ph\.? ?D\.?|M\.?Sc\.?|Dr\.?|Prof\.?")


@lru_cache(maxsize=1 << 18)
def split_name(written: str) -> tuple[str, str]:
    """The name as "Given Family", and the family name where a comma marks it."""
    written = written[: 10 * MAX_NAME_CHARACTERS]  # Escapes make a name longer than it is.
    name = plain(from_latex(written) if "\\" in written or "{" in written else written)
    name = re.sub(r",? et al\.?$", "", name[:MAX_NAME_CHARACTERS])
    if name in MISSING or _NOBODY.fullmatch(name):
        return "", ""
    if "," not in name:
        return name, ""
    family, *rest = (part.strip() for part in name.split(","))
    rest = [part for part in rest if part and not _DEGREE.fullmatch(part)]
    suffixes = [part for part in rest if _SUFFIX.fullmatch(part)]
    given = [part for part in rest if part not in suffixes]
    return " ".join([*given, family, *suffixes]).strip(), family if given else ""


def family_first(written: str) -> str:
    """Adds the comma that "van der Berg J.K." and "Smith JK" lack."""
    words = written.split()
    if "," in written or len(words) > 12:
        return written
    suffix = [words.pop()] if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else []
    cut = len(words)
    while cut > 1 and _INITIALS.fullmatch(words[cut - 1]) and (cut == len(words) or "." in words[cut - 1]):
        cut -= 1
    if cut == len(words):
        return written
    return ", ".join([" ".join(words[:cut]), " ".join(words[cut:]), *suffix])


def split_at_commas(written: str) -> list[str]:
    """Keeps initials and suffixes with their name: "Smith, J., Jr., Lee K." is two people."""
    names: list[str] = []
    for piece in filter(None, map(str.strip, written.split(","))):
        if not names or len(names[-1]) > MAX_NAME_CHARACTERS:
            names.append(piece)
        elif _SUFFIX.fullmatch(piece):
            names[-1] = f"{family_first(names[-1])}, {piece}"
        elif all(map(_INITIALS.fullmatch, piece.split())) and not _ends_in_initials(names[-1]):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names


def _ends_in_initials(name: str) -> bool:
    return " " in name and _INITIALS.fullmatch(name.split()[-1]) is not None


def members(cell: str) -> list[Author]:
    """The people in a cell that someone typed or exported."""
    if re.search(r"[;|\n]|^\[", unescaped(cell).strip()):
        return [member(name) for name in in_columns(cell)]
    names = []
    for part in re.split(r",? (?:and|&) ", plain(cell)):
        pieces = split_at_commas(part)
        if len(pieces) == 2 and _is_inverted_name(*pieces):
            names.append(part)
        else:
            names += map(family_first, pieces) if all(map(_ends_in_initials, pieces[:-1] or ["?"])) else pieces
    return [member(name) for name in names]


def _is_inverted_name(family: str, given: str) -> bool:
    """ "Lee, Ann" and "van Dam, Jan Kees" are one person. "Ann Lee, Bo Ray" and "ann1, bo2" are two."""
    if "," in family + given or _ends_in_initials(family) or (_is_handle(family) and _is_handle(given)):
        return False
    return " " not in family or " " not in given or family[0].islower()


def _is_handle(name: str) -> bool:
    return " " not in name and "," not in name and (name.islower() or any(map(str.isdigit, name)))


def member(written: str) -> Author:
    """A handle such as "p17" is an id already."""
    name = split_name(family_first(written) if re.search(r" [A-Z.-]*[A-Z]\.$", written) else written)
    return Author(name[0], name[0] if _is_handle(name[0]) else "", family=name[1])


def share_addresses(people: list[Author], addresses: Iterable[str]) -> None:
    """For a source that does not say who works where. A guess would invent conflicts of interest."""
    addresses = distinct(addresses)
    if len(addresses) == 1 or len(people) == 1:
        for person in people:
            person.orgs = list(addresses)


def author(name: str, id: str = "", orcid: str = "", orgs: Iterable[str] = (), source: str = "") -> Author:
    id = id.strip()
    if id in _PLACEHOLDER_IDS:
        id = ""
    elif source:
        id = prefixed(source, id)
    full_name, family = split_name(name)
    return Author(full_name, id, orcid and orcid_in(orcid), distinct(orgs) if orgs else [], family)
