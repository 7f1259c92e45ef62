"""Every phrase that could be a topic in many texts at once, as arrays. Looping in Python takes three times as long."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from convene.phrases.stopwords import VAGUE_PHRASES
from etl.keyphrases.words import BREAK, MODULUS, Lexicon, Numbers, Role, code_of

MAX_WORDS = 4
_VAGUE = list(map(code_of, VAGUE_PHRASES))


class Candidates:
    """Stop words and punctuation cut a text into runs of content words. A candidate is up to four words of a run."""

    def __init__(self, texts: Sequence[str], lexicon: Lexicon) -> None:
        numbered = list(map(lexicon.numbered, texts))
        words = np.frombuffer(b"".join(numbered), np.intc).copy()
        codes, shifts, roles = lexicon.facts()
        _break_at_trailing_fillers(words, roles)
        places = np.flatnonzero(words)
        text_ends = np.cumsum([len(each) // words.itemsize for each in numbered])
        run_starts = np.diff(places, prepend=-2) > 1

        self.words = words[places]
        self._run = np.cumsum(run_starts) - 1
        depth = np.arange(len(places)) - np.flatnonzero(run_starts)[self._run]
        role, word_code, shift = roles[self.words], codes[self.words], shifts[self.words]
        alone = (depth == 0) & (words[places + 1] == BREAK) & _has(role, Role.CAN_STAND_ALONE)
        ends, phrase_codes, code = [np.flatnonzero(alone)], [word_code[alone]], word_code
        for before in range(1, MAX_WORDS):
            code = (np.roll(code, 1) * shift + word_code) % MODULUS
            fits = np.flatnonzero((depth >= before) & _has(role, Role.CAN_END))
            fits = fits[_has(role[fits - before], Role.CAN_START) & ~np.isin(code[fits], _VAGUE)]
            ends.append(fits)
            phrase_codes.append(code[fits])

        self.end = np.concatenate(ends)
        """The place of the last word in `words`."""
        self.length = np.repeat(np.arange(1, MAX_WORDS + 1), list(map(len, ends)))
        self.code = np.concatenate(phrase_codes)
        self.text = np.searchsorted(text_ends, places[self.end], side="right")
        self.opens_run = depth[self.end] == self.length - 1

    def chosen(self, tiers: Numbers) -> Numbers:
        """In each run, the best established candidates that do not overlap, or else the longest.

        Among equals the rightmost wins, since English puts the head noun last.
        """
        taken = np.zeros(len(self.words), bool)
        run_is_done = np.zeros(len(self.words), bool)
        chosen = []
        for tier in range(tiers.max(initial=0), -1, -1):
            for length in range(MAX_WORDS, 0, -1):
                found = np.flatnonzero((tiers == tier) & (self.length == length))
                if tier:
                    found = found[~taken[self.end[found, None] - np.arange(length)].any(axis=1)]
                    found = found[np.diff(self.end[found], append=len(taken) + length) >= length]
                else:
                    found = found[~run_is_done[self._run[self.end[found]]]]
                    found = found[np.diff(self._run[self.end[found]], append=-1) != 0]
                taken[self.end[found, None] - np.arange(length)] = True
                run_is_done[self._run[self.end[found]]] = True
                chosen.append(found)
        found = np.concatenate(chosen)
        return found[np.argsort(self.end[found])]


def _break_at_trailing_fillers(words: NDArray[np.intc], roles: Numbers) -> None:
    fillers = np.flatnonzero(_has(roles, Role.FILLER | Role.LONG_FILLER)[words])
    is_third = (words[fillers - 1] != BREAK) & (words[fillers - 2] != BREAK)
    fillers = fillers[_has(roles[words[fillers]], Role.FILLER) | is_third]
    for _ in range(MAX_WORDS):
        words[fillers[words[fillers + 1] == BREAK]] = BREAK


def _has(roles: Numbers, role: int) -> NDArray[np.bool_]:
    return np.asarray(roles & role != 0)
