"""Text as 64-bit terms: stemmed content words, and pairs of neighbouring ones.

Hashes need no shared vocabulary, so the index of new papers merges into an old one without reading it again.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import Stemmer
import xxhash
from anyascii import anyascii
from numpy.typing import NDArray

from ml.arrays import Ints

Terms = NDArray[np.uint64]

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Chinese and Japanese put no spaces between words, so each character is a term, and their pairs do the rest."""
TOKEN = re.compile(rf"[^\W_{UNSPACED}]+[+#]*|[{UNSPACED}.,;:!?()。、]")
BRITISH_S = re.compile(r"(?<=\w{3}i)s(?=ation)|(?<=\w\w(?:al|ar|or|en|er|im|et)i)s(?=e|ing)")
# Function words tell who wrote a text, not what it is about. The last line is how people ask for a team.
STOP_WORDS = frozenset(
    """a about above across after again against all along already also although am among an and another any are around
    as at be because been before being below besides between both but by can cannot could despite did do does doing due
    during e each eg either especially et etc even few finally first for from further furthermore g had has have having
    he hence her here him his how however i ie if in including instead into is it its itself just many may me might more
    moreover most much must my namely neither no nor not now of off often on once one only onto or other others our ours
    out over own rather s same several she should since so some specifically still such t than that the their them
    themselves then there thereby therefore these they this those though through thus to too toward towards under unlike
    until up upon us very via was we well were what when where whereas whether which while who whom whose why will with
    within without would yet you your
    anyone looking need needed please somebody someone want wanted""".split()  # noqa: SIM905
)
BREAK, SKIP = 0, 1


@lru_cache(maxsize=1 << 19)
def term_of(token: str) -> int:
    if not token[0].isalnum():
        return BREAK
    if token in STOP_WORDS:
        return SKIP
    plain = token if len(token) == 1 else anyascii(token).lower()
    # A stemmer is not thread-safe, and costs less to make than to lock.
    stem = Stemmer.Stemmer("english", 0).stemWord(BRITISH_S.sub("z", plain))
    return xxhash.xxh3_64_intdigest(stem.encode())


def tokens(text: str) -> list[str]:
    return TOKEN.findall(_folded(text))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


@lru_cache(maxsize=1 << 19)
def _packed_terms(chunk: str) -> bytes:
    """Of what stands between two spaces. Looking that up is several times faster than cutting it into tokens."""
    return array("Q", [term for term in map(term_of, TOKEN.findall(chunk)) if term != SKIP]).tobytes()


def terms_of(texts: Iterable[str]) -> tuple[tuple[Ints, Terms], tuple[Ints, Terms]]:
    """The words, then the pairs, each as (number of its text, term). No pair spans punctuation."""
    packed = [b"".join(map(_packed_terms, f"{_folded(text)} .".split())) for text in texts]
    terms = np.frombuffer(b"".join(packed), np.uint64)
    owners = np.repeat(np.arange(len(packed), dtype=np.int32), [len(text) // terms.itemsize for text in packed])
    is_word = terms != BREAK
    is_pair = is_word[:-1] & is_word[1:]
    pairs = terms[:-1][is_pair] * np.uint64(0x9E3779B97F4A7C15) + terms[1:][is_pair]
    return (owners[is_word], terms[is_word]), (owners[:-1][is_pair], pairs)


def hashes(texts: Iterable[str]) -> Terms:
    return np.fromiter((xxhash.xxh3_64_intdigest(text.encode()) for text in texts), np.uint64)
