"""Finds the topics of a text.

Stop words and punctuation cut a text into runs of content words. A phrase is established when it is a whole run in
several titles of the network, and a text's topics are the established phrases inside its own runs.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from convene.phrases import phrase_key
from etl.stopwords import FILLER_KEYS, GENERIC_KEYS, STOP_WORDS

MAX_TOPICS = 6
MIN_TOPICS = 2
MAX_WORDS = 4
TITLE_WEIGHT = 3
TIERS = (2, 5, 20)
"""Numbers of titles. Only these steps count, so that a new title seldom changes the topics of other papers."""

BREAK = "|"
_TOKEN = re.compile(r"\w+(?:[-'.]\w+)*(?:\+\+|#)?|\S")
_TYPOGRAPHY = str.maketrans("\u2010\u2011\u2019", "--'")
_PART = re.compile(r"[^-]+")
_ADVERB = re.compile(
    r"(?:al|ent|ant|ive|ous|ate|ect|ing|ite|ide|ist|ar|ab|ib|ful|ict|ici?t|ge|ed|ke|ng|ck|si|ri|gh|in|on)ly"
)
_MODIFIER = re.compile(
    r"-(?:based|driven|aware|level|specific|oriented|guided|like|free|scale)$|[^e]ed$|(?:ical|ional|ous)$"
)


class Phrase(NamedTuple):
    key: str
    spelling: str
    start: int
    end: int


class Text:
    def __init__(self, title: str, abstract: str) -> None:
        self._title = _runs(title)
        self._abstract = _runs(abstract)

    def terms(self) -> set[str]:
        """The keys of all phrases whose tier bears on the topics."""
        return {phrase.key for run in (*self._title, *self._abstract) for phrase in run}

    def topics(self, tiers: Mapping[str, int]) -> dict[str, str]:
        """Keys with their spellings, the most important first."""
        scores: Counter[str] = Counter()
        phrases: dict[str, Phrase] = {}
        for runs, weight in ((self._title, TITLE_WEIGHT), (self._abstract, 1)):
            for run in runs:
                for phrase in _established(run, tiers):
                    scores[phrase.key] += weight
                    phrases.setdefault(phrase.key, phrase)
        ranked = sorted(scores, key=lambda key: -_worth(phrases[key], scores[key], tiers[key]))
        candidates = [phrases[key] for key in ranked if _worth(phrases[key], scores[key], tiers[key]) >= 2]
        topics = _distinct(candidates, MAX_TOPICS)
        if len(topics) < MIN_TOPICS:
            topics = _distinct(candidates + self._own_phrases(tiers), MIN_TOPICS + 1)
        return topics

    def _own_phrases(self, tiers: Mapping[str, int]) -> list[Phrase]:
        """What the text itself stresses, for a subject that the network has not seen before."""
        runs = Counter([*self._title * TITLE_WEIGHT, *self._abstract])
        phrases = [run[0] for run, weight in runs.most_common() if weight > 1 or not self._title]
        return sorted(phrases, key=lambda phrase: phrase.end - phrase.start == 1)


def evidence(title: str) -> set[str]:
    """The keys of the phrases that stand whole in a title."""
    return {run[0].key for run in _runs(title) if run[0].start == 0}


def tier(titles: int) -> int:
    return bisect_right(TIERS, titles)


def _worth(phrase: Phrase, occurrences: int, tier: int) -> float:
    """A single word is more often too broad, and needs more in its favour."""
    return occurrences * (tier / 3 if " " not in phrase.spelling else tier + 0.5)


def _established(run: tuple[Phrase, ...], tiers: Mapping[str, int]) -> list[Phrase]:
    known = [phrase for phrase in run if phrase.key in tiers]
    if len(known) < 2:
        return known
    chosen: list[Phrase] = []
    for phrase in sorted(known, key=lambda phrase: -tiers[phrase.key]):
        if all(phrase.end <= other.start or other.end <= phrase.start for other in chosen):
            chosen.append(phrase)
    return chosen


def _distinct(phrases: list[Phrase], limit: int) -> dict[str, str]:
    topics: dict[str, str] = {}
    for phrase in phrases:
        if len(topics) < limit and not any(phrase.key in key or key in phrase.key for key in topics):
            topics[phrase.key] = phrase.spelling
    return topics


def _runs(text: str) -> list[tuple[Phrase, ...]]:
    words = " ".join(map(_words, (text.lower() if text.isupper() else text).split()))
    return list(filter(None, map(_phrases, words.split(BREAK))))


@lru_cache(maxsize=1 << 19)
def _words(token: str) -> str:
    """What stands between two spaces, with a break in place of each stop word and punctuation mark."""
    return " ".join(map(_word, _TOKEN.findall(token.translate(_TYPOGRAPHY))))


def _word(word: str) -> str:
    lower = word.lower()
    is_adverb = lower.endswith("ly") and _ADVERB.search(lower) and lower not in ("weakly", "distantly")
    if lower in STOP_WORDS or is_adverb or lower.endswith("'s") or not 1 < len(word) < 40:
        return BREAK
    if word.replace(".", "").replace("-", "").isdigit() or re.search(r"\d{4}|\.", word):
        return BREAK
    # Capitals inside a word mark an acronym or a name, and a leading one marks nothing.
    return _PART.sub(lambda part: part[0] if part[0][1:] != part[0][1:].lower() else part[0].lower(), word)


_word_key = lru_cache(maxsize=1 << 18)(phrase_key)


@lru_cache(maxsize=1 << 20)
def _phrases(run: str) -> tuple[Phrase, ...]:
    """The phrases inside a run, longest first and then rightmost first, since English puts the head noun last."""
    words = run.split()
    keys = list(map(_word_key, words))
    while keys and keys[-1] in FILLER_KEYS:
        keys.pop()
    size = len(keys)
    ends = [
        end for end in range(size, 0, -1) if keys[end - 1] not in FILLER_KEYS and not _MODIFIER.search(words[end - 1])
    ]
    return tuple(
        Phrase("".join(keys[end - length : end]), " ".join(words[end - length : end]), end - length, end)
        for length in range(min(size, MAX_WORDS), 1 if size > 1 else 0, -1)
        for end in ends
        if end >= length and _is_topical(keys[end - length : end])
    )


def _is_topical(keys: list[str]) -> bool:
    if len(keys) == 1:
        return keys[0] not in GENERIC_KEYS and len(keys[0]) > 2
    return keys[0] not in FILLER_KEYS
