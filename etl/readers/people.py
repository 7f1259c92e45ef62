"""Authors, from the many ways in which sources write names and ids."""

import re
from collections.abc import Iterable
from functools import lru_cache

from convene.records import Author
from etl.readers.text import MISSING, distinct, from_latex, orcid_in, plain

_PLACEHOLDER_IDS = MISSING | {
    prefix + author
    for author in ("A9999999999", "A5317838346")
    for prefix in ("", "openalex:", "https://openalex.org/")
}
_NOBODY = re.compile(r"\[?(anon(ymous|\.)?|unknown|others|et\.? al\.?|no author( name)?s? (available|listed))\]?", re.I)
_SUFFIX = re.compile(r"[JS]r\.?|I{2,3}|IV|2nd|3rd|4th")
_DEGREE = re.compile(r"Ph\.? ?D\.?|M\.?Sc\.?|Dr\.?|Prof\.?")


@lru_cache(maxsize=1 << 18)
def split_name(written: str) -> tuple[str, str]:
    """The name as "Given Family", and the family name where a comma marks it."""
    name = plain(from_latex(written) if "\\" in written or "{" in written else written)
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
    if "," in written:
        return written
    words = written.split()
    suffix = [words.pop()] if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else []
    cut = len(words)
    while cut > 1 and is_initials(words[cut - 1]) and (cut == len(words) or "." in words[cut - 1]):
        cut -= 1
    if cut == len(words):
        return written
    return ", ".join([" ".join(words[:cut]), " ".join(words[cut:]), *suffix])


def is_initials(word: str) -> bool:
    letters = word.replace(".", "").replace("-", "")
    if word.endswith("."):
        return letters[:1].isupper() and all(len(part) <= 2 for part in re.split(r"[.-]", word))
    return letters.isupper() and len(letters) <= 4


def author(name: str, id: str = "", orcid: str = "", orgs: Iterable[str] = (), source: str = "") -> Author:
    """`source` prefixes the id, so that the ids of two sources never meet by chance."""
    id = id.strip()
    if id in _PLACEHOLDER_IDS:
        id = ""
    full_name, family = split_name(name)
    return Author(
        name=full_name,
        family=family,
        id=f"{source}:{id}" if source and id else id,
        orcid=orcid and orcid_in(orcid),
        orgs=distinct(orgs) if orgs else [],
    )
