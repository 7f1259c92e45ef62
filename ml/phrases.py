"""The words of a task, and which of them can name a topic."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, groupby

from convene.phrases import phrase_key
from convene.phrases.stopwords import GENERIC, STOP_WORDS, VAGUE_PHRASES
from ml.terms import BREAK, SKIP, Terms, term_of, terms_of, tokens

LONGEST_PHRASE = 5
WORDS_REMEMBERED = 1 << 16

Phrase = tuple[int, ...]
WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*[+#]*|[^\w\s]")
ASKING = {
    phrase_key(word)
    for word in """advisor assemble build candidate colleague collaborator committee experienced expert expertise feed
    fund grant hire ideally join lead member panel person plus referee reviewer scientist skill skilled specialist staff
    """.split()  # noqa: SIM905
}
"""How people ask for a team."""


def distinct(names: Sequence[str]) -> list[str]:
    """The first spelling of each."""
    firsts: dict[Phrase, str] = {}
    for name in names:
        firsts.setdefault(phrase_of(name), name)
    return list(firsts.values())


def runs(words: list[str]) -> Iterator[list[str]]:
    """The stretches between punctuation and words that carry no topic."""
    return (list(run) for has_content, run in groupby(words, lambda word: bool(content_of(word))) if has_content)


def mentions(words: list[str], known: Container[Phrase]) -> Iterator[tuple[Phrase, str]]:
    """Each known phrase within a run, with its spelling there."""
    contents = [*map(content_of, words), ()]
    for start in compress(count(), contents):
        phrase: Phrase = ()
        end = start
        while contents[end] and end < start + LONGEST_PHRASE:
            phrase += contents[end]
            end += 1
            if phrase in known and not is_plain(name := " ".join(words[start:end])):
                yield phrase, name


@lru_cache(WORDS_REMEMBERED)
def content_of(word: str) -> Phrase:
    """Empty for a word that carries no topic."""
    return () if word.isdigit() or word.lower() in STOP_WORDS else phrase_of(word)


@lru_cache(WORDS_REMEMBERED)
def is_plain(name: str) -> bool:
    return (key := phrase_key(name)) in GENERIC or key in VAGUE_PHRASES or key in ASKING


@lru_cache(WORDS_REMEMBERED)
def phrase_of(text: str) -> Phrase:
    return tuple(term for term in map(term_of, tokens(text)) if term not in (BREAK, SKIP))


@lru_cache(WORDS_REMEMBERED)
def pairs_of(text: str) -> Terms:
    _, (_, pairs) = terms_of([text])
    return pairs
