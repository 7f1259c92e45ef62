"""Keys under which different spellings of one topic or one organization meet."""

import re
import unicodedata
from functools import lru_cache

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
_NOT_PLURAL = {"aids", "arts", "bias", "lens", "mars", "news", "series", "species"}
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=..)(ss|sh|ch|x)es$", r"\1"),
        (r"(?<=..[^siu])s$", ""),
        (r"(?<=...)([iy])s(e|ed|er|ing|ation)$", r"\1z\2"),
        (r"(?<=...)our(|al|ed|ing|hood)$", r"or\1"),
        (r"(?<=..[de])ell(ed|er|ing)$|(?<=..[b])ell(ed|er|ing)$|(?<=mod)ell(ed|er|ing)$", r"el\1\2\3"),
        (r"(?<=..[tb])re$", "er"),
        (r"(?<=..)logue$", "log"),
    ]
]


def phrase_key(text: str) -> str:
    """Alike whatever the case, accents, hyphens and spaces, in singular and plural, British and American."""
    return "".join(map(word_key, _WORD.findall(_folded(text).replace("&", " and "))))


@lru_cache(maxsize=1 << 18)
def word_key(word: str) -> str:
    if word in _NOT_PLURAL:
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def organization_key(text: str) -> str:
    return phrase_key(text)


def organization_name(text: str) -> str:
    return text


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
