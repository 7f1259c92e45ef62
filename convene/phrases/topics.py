"""Keys under which different spellings of one topic meet."""

import re
import unicodedata
from functools import lru_cache

MAX_KEY_LENGTH = 500
"""Neo4j cannot index a key of more than about 8,000 bytes."""

_POSSESSIVE = re.compile(r"['\u2019]s\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2027]+[+#]*")  # Splits at punctuation only, so any script works.
_IRREGULAR = {
    "analyses": "analysis",
    "biases": "bias",
    "children": "child",
    "corpora": "corpus",
    "criteria": "criterion",
    "diagnoses": "diagnosis",
    "hypotheses": "hypothesis",
    "indices": "index",
    "lexica": "lexicon",
    "matrices": "matrix",
    "movies": "movie",
    "phenomena": "phenomenon",
    "thesauri": "thesaurus",
    "vertices": "vertex",
    "viruses": "virus",
    "women": "woman",
}
_NOT_PLURAL = {"aids", "bias", "corpus", "lens", "mars", "news", "series", "species", "thesaurus", "virus"}
_RESPELLED_ENDINGS = ("s", "se", "ed", "er", "ing", "sation", "our", "oural", "hood", "re", "logue")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=..)(ss|sh|ch|x)es$", r"\1"),
        (r"(?<=..[^si])s$", ""),
        (r"(?<=...)([iy])s(e|ed|er|ing|ation)$", r"\1z\2"),
        (r"(?<=...)our(|al|ed|ing|hood)$", r"or\1"),
        (r"(?<=...[ae]l)l(ed|er|ing)$", r"\1"),
        (r"(?<=..[tb])re$", "er"),
        (r"(?<=..)logue$", "log"),
    ]
]


def phrase_key(text: str) -> str:
    """Alike whatever the case, accents, hyphens and spaces, in singular and plural, British and American."""
    words = [text.lower()] if text.isascii() and text.isalpha() else words_of(text)
    return "".join(map(_word_key, words))[:MAX_KEY_LENGTH]


def words_of(text: str) -> list[str]:
    """In lower case, without accents and possessives."""
    plain = text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _WORD.findall(_POSSESSIVE.sub("", plain).replace("&", " and "))


@lru_cache(maxsize=1 << 18)
def _word_key(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word in _NOT_PLURAL or not word.endswith(_RESPELLED_ENDINGS):
        return word
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word
