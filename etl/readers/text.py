"""Turns the markup and spellings of sources into plain values."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

MAX_TEXT_CHARACTERS = 500_000
MAX_WORD_CHARACTERS = 200

MISSING = frozenset(
    {"", "-", "?", "NA", "N/A", "n/a", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "NaN", "None", "null", "NULL"}
)
UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")

_INVISIBLE = re.compile(rf"\x1b\[[\d;]*m|[\xad\u200b\ufeff]|{UNSTORABLE.pattern}")
_TAG = re.compile(
    r"</?(?:(?P<block>p|br|div|li|ul|h\d|jats:(?:p|title|sec))|i|b|u|em|strong|su[bp]|inf|scp?|span|tt|italic|bold"
    r"|tex(?:-math)?|(?:inline-)?formula|math|(?:mml|jats):[\w-]+)(?:\s+[\w:-]+=(?:\"[^\"<>]*\"|'[^'<>]*'))*\s*/?>",
    re.IGNORECASE,
)
# html.unescape also takes entities without a semicolon, which would turn "R&region" into "R®ion".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_HEAP_OF_MARKS = re.compile(r"([^\w\s]{100})[^\w\s]+")  # Sorting a letter's accents takes quadratic time.
_BARE_SPECIAL = re.compile(r"(?<!\\)([%&#])")
_DOI = re.compile(r"10\.\d{4,9}/[!-~]{1,300}")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:\d{4})?(?!\d)")
_ORCID = re.compile(r"(?<!\d)(\d{4})[- ]?(\d{4})[- ]?(\d{4})[- ]?(\d{3}[\dX])(?!\d)", re.IGNORECASE)


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)


def plain(text: str) -> str:
    """Without entities, tags or runs of white space."""
    if "&" in text:
        text = unescaped(text)
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag["block"] else "", text)
    if not (text.isascii() or unicodedata.is_normalized("NFC", text)):
        text = unicodedata.normalize("NFC", _HEAP_OF_MARKS.sub(r"\1", text))
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_INVISIBLE.sub("", text).split())


@cache
def _latex_decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(math_mode="text")


def from_latex(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:  # Its record will be left out, and decoding is slow.
        return text
    if "\\" not in text:
        return text.replace("{", "").replace("}", "")
    # Exports leave these characters bare, and a bare % would comment out the rest of the text.
    escaped = _BARE_SPECIAL.sub(r"\\\1", text).replace("\\i ", "i").replace("{\\i}", "{i}").replace("\\i}", "i}")
    if escaped.count("$") % 2:
        escaped = escaped.replace("\\$", "$").replace("$", "\\$")
    try:
        return str(_latex_decoder().latex_to_text(escaped))
    except Exception:  # pylatexenc fails in many ways on broken macros, and the raw text is still of use.
        return text.replace("{", "").replace("}", "")


def distinct(values: Iterable[str]) -> list[str]:
    """Plain and in order, without blanks and repeats."""
    return [value for value in dict.fromkeys(map(plain, values)) if value not in MISSING]


def split_list(text: str, separators: str = ";|\n") -> list[str]:
    return distinct(re.split(f"[{separators}]", unescaped(text)))


def keywords(text: str) -> list[str]:
    """Commas separate them only where nothing else does."""
    if (listed := python_list(text)) is not None:
        return distinct(listed)
    return split_list(text) if re.search(r"[;|\n]", unescaped(text).strip()) else split_list(text.rstrip("."), ",")


def python_list(text: str) -> list[str] | None:
    """The items of "['a', 'b']", as pandas writes a list into a cell."""
    if text.startswith(("['", '["', "[]")) and text.endswith("]"):
        return [single or double for single, double in _QUOTED.findall(text)]
    return None


def in_columns(text: str, separators: str = ";|\n") -> list[str]:
    """A list that runs in step with another, so blanks and repeats keep their places."""
    text = unescaped(text).strip().removesuffix(";")
    return python_list(text) or ([value.strip() for value in re.split(f"[{separators}]", text)] if text else [])


def from_inverted_index(places: Mapping[str, list[int]] | None) -> str:
    """A word is given once for all its places, so a small index could stand for a huge text."""
    words = {place: word for word, found_at in (places or {}).items() for place in found_at}
    return " ".join(words[place][:MAX_WORD_CHARACTERS] for place in sorted(words)[:MAX_TEXT_CHARACTERS])


def prefixed(source: str, id: str) -> str:
    """So that the ids of two sources never meet by chance."""
    return f"{source}:{id}" if id else ""


def doi_in(text: str) -> str:
    found = _DOI.search(unquote(text) if "doi.org" in text else text)
    return found[0].rstrip(".,;").lower() if found else ""


@lru_cache(maxsize=1 << 12)
def year_in(text: str) -> int | None:
    text = unicodedata.normalize("NFKC", text[:MAX_WORD_CHARACTERS])
    found = _YEAR.search(text) or _YEAR.fullmatch(re.sub(r"^(\d)\W(\d{3})(?:[.,]0+)?$", r"\1\2", text))
    return int(found[1]) if found else None


@lru_cache(maxsize=1 << 16)
def orcid_in(text: str) -> str:
    found = _ORCID.search(text)
    orcid = "-".join(found.groups()).upper() if found else ""
    return "" if orcid == "0000-0000-0000-0000" else orcid
