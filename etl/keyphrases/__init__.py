"""Finds the topics of papers.

A phrase is established when it stands whole in several titles of the network, and a paper's topics are the established
phrases in its own text. Phrases are counted by their codes.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from sys import intern
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.keyphrases.candidates import Candidates
from etl.keyphrases.words import MODULUS, Lexicon, Numbers, code_of

__all__ = ["TIERS", "Finder", "Found", "code_of"]

MAX_TOPICS = 6
ENOUGH_TOPICS = 3
TITLE_WEIGHT = 3
PAPERS_AT_ONCE = 2_000
TIERS = (2, 5, 20)
"""Numbers of titles. Only these steps count, so that a new title seldom changes the topics of other papers."""

WORTH = np.array([[1, 13, 25, 34], [25, 75, 125, 175]])
"""Of one occurrence in each tier: for a single word, which is more often too broad, and for a longer phrase."""
SURE, PLAUSIBLE = 100, 50


class Found(NamedTuple):
    topics: dict[str, str]
    """Keys with their spellings, the most important first."""
    terms: bytes
    """The codes of all phrases whose tier bears on the topics, packed in 32 bits each."""


class Finder:
    def __init__(self) -> None:
        self._lexicon = Lexicon()

    def evidence(self, titles: Sequence[str]) -> list[list[int]]:
        """The phrases that stand whole in each title."""
        found = Candidates(titles, self._lexicon)
        longest = found.chosen(np.zeros_like(found.code))
        whole = longest[found.opens_run[longest]]
        return [codes.tolist() for codes in _codes_by_paper(found.text[whole], found.code[whole], len(titles))]

    def topics(self, papers: Sequence[tuple[str, str]], titles: Mapping[int, int]) -> Iterator[Found]:
        """Takes titles with their abstracts, and the number of titles in which each phrase stands whole."""
        established = sorted((code, count) for code, count in titles.items() if count >= TIERS[0])
        codes, counts = np.array([*established, (MODULUS, 0)]).T
        tiers = np.digitize(counts, TIERS)
        for start in range(0, len(papers), PAPERS_AT_ONCE):
            batch = papers[start : start + PAPERS_AT_ONCE]
            found = Candidates([text for paper in batch for text in paper], self._lexicon)
            nearest = np.searchsorted(codes, found.code)
            ranked = self._ranked(found, np.where(codes[nearest] == found.code, tiers[nearest], 0), len(batch))
            terms = map(np.ndarray.tobytes, _codes_by_paper(found.text // 2, found.code, len(batch)))
            yield from map(Found, map(_best, ranked), terms)

    def _ranked(self, found: Candidates, tiers: Numbers, papers: int) -> list[list[tuple[int, str, str]]]:
        """For each paper, the worth, key and spelling of its likeliest topics."""
        chosen = found.chosen(tiers)
        paper, in_abstract = np.divmod(found.text[chosen], 2)
        worth = WORTH[np.minimum(found.length[chosen] - 1, 1), tiers[chosen]] * np.where(in_abstract, 1, TITLE_WEIGHT)
        _, first, phrase = np.unique(paper * MODULUS + found.code[chosen], return_index=True, return_inverse=True)
        worth, paper, chosen = np.bincount(phrase, worth), paper[first], chosen[first]
        order = np.lexsort((first, -worth, paper))
        rank = np.arange(len(order)) - np.searchsorted(paper[order], paper[order])
        order = order[(worth[order] >= PLAUSIBLE) | (rank < 2)]

        words = found.words.tolist()
        key, spelling = self._lexicon.word_keys.__getitem__, self._lexicon.spellings.__getitem__
        ends = found.end[chosen[order]] + 1
        phrases = [
            (total, "".join(map(key, phrase := words[start:end])), " ".join(map(spelling, phrase)))
            for total, start, end in zip(
                worth[order].tolist(), (ends - found.length[chosen[order]]).tolist(), ends.tolist(), strict=True
            )
        ]
        return [phrases[start:end] for start, end in _bounds(paper[order], papers)]


def _best(ranked: list[tuple[int, str, str]]) -> dict[str, str]:
    """What a title says once will do on a subject that is new to the network, and a lone word if there is no more."""
    topics: dict[str, str] = {}
    sure = [each for each in ranked if each[0] >= SURE]
    _fill(topics, sorted(sure, key=lambda each: " " not in each[2]), MAX_TOPICS)
    if len(topics) < ENOUGH_TOPICS:
        _fill(topics, [each for each in ranked[len(sure) :] if each[0] >= PLAUSIBLE], ENOUGH_TOPICS)
    if not topics:
        _fill(topics, ranked, ENOUGH_TOPICS)
    return topics


def _fill(topics: dict[str, str], ranked: list[tuple[int, str, str]], limit: int) -> None:
    for _, key, spelling in ranked:
        for other in topics:
            if key in other or other in key:
                break
        else:
            topics[intern(key)] = intern(spelling)  # Millions of uses share a few strings.
            if len(topics) == limit:
                return


def _codes_by_paper(paper: Numbers, code: Numbers, papers: int) -> list[NDArray[np.int32]]:
    pairs = np.sort(paper * MODULUS + code)
    paper, code = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], MODULUS)
    codes = code.astype(np.int32)
    return [codes[start:end] for start, end in _bounds(paper, papers)]


def _bounds(sorted_papers: Numbers, papers: int) -> Iterator[tuple[int, int]]:
    return pairwise(np.searchsorted(sorted_papers, np.arange(papers + 1)).tolist())
