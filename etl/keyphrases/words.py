"""Cuts text into numbered words, and judges each distinct word once."""

import re
from array import array
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from convene.phrases import phrase_key
from convene.phrases.stopwords import FILLERS, GENERIC, LONG_FILLERS, PROPER_NAMES, STOP_WORDS

Numbers = NDArray[np.int64]

BREAK = 0
"""The number of every stop word and punctuation mark."""

MODULUS = 1_999_999_973
"""A prime. A key's code is its bytes as one number, modulo this, so a phrase's code follows from those of its words."""

_pack = Struct("i").pack
_TOKEN = re.compile(r"(?<!\w)[ld]'|\w+(?:[-'.]\w+)*(?:\+\+|#)?|\S")
_TYPOGRAPHY = str.maketrans("\u2010\u2011\u2019", "--'")
_NOT_CONTENT = re.compile(r"[\d_-]+$|.*(?:\d{4}|\.)|.'$")
_CONTENT_IN_LY = re.compile(r"(?:anoma|assemb|distant|ear|elder|fami|f|ita|monopo|supp|weak)ly$")
_ADJECTIVE_ENDINGS = (
    "-driven",
    "-aware",
    "-level",
    "-like",
    "-free",
    "-scale",
    "'s",
    "ed",
    "ous",
    "ble",
    "ive",
    "ic",
    "al",
)
_NOUN_LIKE_AN_ADJECTIVE = re.compile(
    r"(?:retriev|sign|journ|hospit|anim|materi|surviv|\btri|met|cryst|remov|interv|capit|miner|\bcor?|dispos|renew)al$"
    r"|(?:\blog|mus|traff|top|metr|plast|clin|dem|arab|iceland)ic$|(?:narra|objec|adjec)tive$"
    r"|(?:\bta|varia|[^ai])ble$|(?:sh|e)ed$"
)


class Role:
    """Bits. An enum's members are slow to reach."""

    CAN_START = 1
    CAN_END = 2
    CAN_STAND_ALONE = 4
    FILLER = 8
    LONG_FILLER = 16


def code_of(key: str) -> int:
    return int.from_bytes(key.encode()) % MODULUS


class Lexicon(dict[str, bytes]):
    """Maps what stands between two spaces to the numbers of its words, packed."""

    def __init__(self) -> None:
        self.spellings, self.word_keys = [""], [""]
        self._numbers: dict[str, bytes] = {}
        self._facts = array("q", [0, 0, 0])

    def numbered(self, text: str) -> bytes:
        """Ends with a break."""
        return b"".join(map(self.__getitem__, f"{text.lower() if text.isupper() else text} .".split()))

    def facts(self) -> Numbers:
        """Three rows, by word number: its code, what it shifts the code of the words before it by, and its roles."""
        return np.array(self._facts).reshape(-1, 3).T

    def __missing__(self, token: str) -> bytes:
        if token.isalpha():
            packed = self._packed_number(token)
        else:
            words = _TOKEN.findall(token if token.isascii() else token.translate(_TYPOGRAPHY))
            packed = b"".join(map(self._packed_number, words))
        self[token] = packed
        return packed

    def _packed_number(self, word: str) -> bytes:
        if (packed := self._numbers.get(word)) is None:
            spelling = "-".join(map(_cased, word.split("-"))) if "-" in word else _cased(word)
            packed = self._numbers[word] = _pack(self._add(word)) if spelling == word else self._packed_number(spelling)
        return packed

    def _add(self, spelling: str) -> int:
        if not _is_content(lower := spelling.lower()) or not (key := phrase_key(spelling)):
            return BREAK
        self.spellings.append(spelling)
        self.word_keys.append(key)
        self._facts.extend((code_of(key), pow(256, len(key.encode()), MODULUS), _roles(lower, key)))
        return len(self.spellings) - 1


def _cased(part: str) -> str:
    """Capitals inside a word mark an acronym or a name, and a leading one marks nothing."""
    lower = part.lower()
    return part if part[1:] != lower[1:] else PROPER_NAMES.get(lower, lower)


def _is_content(word: str) -> bool:
    is_adverb = word.endswith("ly") and not _CONTENT_IN_LY.match(word)
    return 1 < len(word) < 40 and word not in STOP_WORDS and not is_adverb and not _NOT_CONTENT.match(word)


def _roles(word: str, key: str) -> int:
    is_adjective = word.endswith(_ADJECTIVE_ENDINGS) and not _NOUN_LIKE_AN_ADJECTIVE.search(word)
    can_end = not (is_adjective or key in FILLERS)
    return (
        Role.CAN_START * (key != "use")
        + Role.CAN_END * can_end
        + Role.CAN_STAND_ALONE * (can_end and key not in GENERIC and len(key) > 2)
        + Role.FILLER * (key in FILLERS)
        + Role.LONG_FILLER * (key in LONG_FILLERS)
    )
