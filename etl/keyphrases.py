"""Finds the topics of a text.

Stop words and punctuation cut a text into runs of content words. A phrase is established when it is a whole run in
several titles of the network, and a text's topics are the established phrases inside its own runs.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from convene.phrases import phrase_key
from convene.phrases.stopwords import FILLERS, GENERIC, LONG_FILLERS, PROPER_NAMES, STOP_WORDS, VAGUE_PHRASES

MAX_TOPICS = 6
ENOUGH_TOPICS = 3
MAX_WORDS = 4
TITLE_WEIGHT = 3
TIERS = (2, 5, 20)
"""Numbers of titles. Only these steps count, so that a new title seldom changes the topics of other papers."""

# What one occurrence is worth in each tier. A topic needs 1 in all, and a single word is more often too broad.
PHRASE_WORTH = (0.25, 0.75, 1.25, 1.75)
WORD_WORTH = (0.0, 0.13, 0.25, 0.34)

BREAK = "|"
_TOKEN = re.compile(r"(?<!\w)[ld]'|\w+(?:[-'.]\w+)*(?:\+\+|#)?|\S")
_TYPOGRAPHY = str.maketrans("\u2010\u2011\u2019", "--'")
_NOT_CONTENT = re.compile(r"^[\d-]+$|\d{4}|\.|'$|ly$")
_CONTENT_IN_LY = re.compile(r"(?:anoma|assemb|distant|ear|elder|fami|f|ita|monopo|supp|weak)ly$")
_ADJECTIVE = re.compile(
    r"(?:-(?:driven|aware|level|specific|like|free|scale)|[^e]ed|ous|[ai]ble|[st]ive|ic|al|'s)$|^(?:multi|non)$"
)
_NOUN_LIKE_AN_ADJECTIVE = re.compile(
    r"(?:retriev|sign|journ|hospit|anim|materi|surviv|\btri|met|cryst|remov|interv|capit|miner|\bcor|\bco|dispos|renew)al$"
    r"|(?:\blog|mus|traff|top|metr|plast|clin|dem|arab|iceland)ic$|(?:narra|objec|adjec)tive$|(?:\bt|vari)able$|shed$"
)

Phrase = tuple[str, str, int]
"""A key, a spelling, and a bit for each word of the run that it covers."""

Run = tuple[Phrase, ...]
_key_of = itemgetter(0)


class Text:
    def __init__(self, title: str, abstract: str) -> None:
        self._runs = _runs(title) * TITLE_WEIGHT + _runs(abstract)

    def terms(self) -> set[str]:
        """The keys of all phrases whose tier bears on the topics."""
        return set(map(_key_of, chain.from_iterable(self._runs)))

    def topics(self, tiers: Mapping[str, int]) -> dict[str, str]:
        """Keys with their spellings, the most important first."""
        worth: dict[str, float] = {}
        spellings: dict[str, str] = {}
        for run in self._runs:
            for key, spelling, _ in run if len(run) == 1 else _established(run, tiers):
                scale = PHRASE_WORTH if " " in spellings.setdefault(key, spelling) else WORD_WORTH
                worth[key] = worth.get(key, 0) + scale[tiers.get(key, 0)]
        ranked = sorted(worth, key=worth.__getitem__, reverse=True)
        sure = [key for key in ranked if worth[key] >= 1]
        keys = _distinct(sorted(sure, key=lambda key: " " not in spellings[key]), MAX_TOPICS)
        if len(keys) < ENOUGH_TOPICS:  # What a title says once will do, on a subject that is new to the network.
            keys = _distinct(keys + [key for key in ranked if worth[key] >= 0.5], ENOUGH_TOPICS) or ranked[:2]
        return {key: spellings[key] for key in keys}


def evidence(title: str) -> set[str]:
    """The keys of the phrases that stand whole in a title."""
    return {key for (key, _, words), *_ in _runs(title) if words & 1}


def tier(titles: int) -> int:
    return bisect_right(TIERS, titles)


def _established(run: Run, tiers: Mapping[str, int]) -> Iterable[Phrase]:
    """The best established phrases that do not overlap, or else the longest."""
    known = [phrase for phrase in run if phrase[0] in tiers]
    if len(known) < 2:
        return known or run[:1]
    chosen, covered = [], 0
    for phrase in sorted(known, key=lambda phrase: -tiers[phrase[0]]):
        if not phrase[2] & covered:
            chosen.append(phrase)
            covered |= phrase[2]
    return chosen


def _distinct(keys: list[str], limit: int) -> list[str]:
    chosen: list[str] = []
    for key in keys:
        for other in chosen:
            if key in other or other in key:
                break
        else:
            chosen.append(key)
    return chosen[:limit]


def _runs(text: str) -> list[Run]:
    words = " ".join(map(_words, (text.lower() if text.isupper() else text).split()))
    return list(filter(None, map(_phrases, filter(None, map(str.strip, words.split(BREAK))))))


@lru_cache(maxsize=1 << 19)
def _words(token: str) -> str:
    """What stands between two spaces, with a break in place of each stop word and punctuation mark."""
    return " ".join(map(_word, _TOKEN.findall(token.translate(_TYPOGRAPHY))))


@lru_cache(maxsize=1 << 18)
def _word(word: str) -> str:
    lower = word.lower()
    if (
        lower in STOP_WORDS
        or not 1 < len(word) < 40
        or (_NOT_CONTENT.search(lower) and not _CONTENT_IN_LY.match(lower))
    ):
        return BREAK
    return "-".join(map(_cased, word.split("-")))


def _cased(part: str) -> str:
    """Capitals inside a word mark an acronym or a name, and a leading one marks nothing."""
    lower = part.lower()
    return part if part[1:] != lower[1:] else PROPER_NAMES.get(lower, lower)


@lru_cache(maxsize=1 << 18)
def _analysed(word: str) -> tuple[str, bool]:
    """Its key, and whether it can end a topic."""
    key, lower = phrase_key(word), word.lower()
    is_adjective = _ADJECTIVE.search(lower) and not _NOUN_LIKE_AN_ADJECTIVE.search(lower)
    return key, not (is_adjective or key in FILLERS)


@lru_cache(maxsize=1 << 20)
def _phrases(run: str) -> Run:
    """The phrases inside a run, longest first and then rightmost first, since English puts the head noun last."""
    words = run.split(" ")[-3 * MAX_WORDS :]
    keys, can_end = zip(*map(_analysed, words), strict=True)
    size = len(keys)
    while size and (keys[size - 1] in FILLERS or (size > 2 and keys[size - 1] in LONG_FILLERS)):
        size -= 1
    if size == 1:
        return ((keys[0], words[0], 1),) if can_end[0] and keys[0] not in GENERIC and len(keys[0]) > 2 else ()
    return tuple(
        (key, " ".join(words[start:end]), (1 << end) - (1 << start))
        for start, end in _spans(size)
        if can_end[end - 1] and keys[start] != "use" and (key := "".join(keys[start:end])) not in VAGUE_PHRASES
    )


@lru_cache
def _spans(size: int) -> list[tuple[int, int]]:
    return [(end - length, end) for length in range(MAX_WORDS, 1, -1) for end in range(size, length - 1, -1)]
