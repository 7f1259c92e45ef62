"""What the last change worked out about every dossier, so that the next need not read them all.

It is a file in the home, and derived: one that is absent, damaged or of another graph is made again from the dossiers.
"""

import zlib
from array import array
from collections.abc import Collection, Container, Iterable
from operator import attrgetter
from pathlib import Path
from typing import Literal, Self, TypeVar

import msgspec
import numpy as np
from msgspec import Raw, Struct
from xxhash import xxh3_64_digest

from convene.shelf import replacing

T = TypeVar("T")

FORMAT = b"catalogue 2"
"""Change it with the layout, or with what a mark stands for."""

Marks = Literal["keys", "people", "terms"]
"""A card's lists of 32-bit hashes. One pass over such a list finds the dossiers that a change reaches."""


class Card(Struct, array_like=True, gc=False):
    work: Raw
    """Decoded only if a change reaches it."""
    entries: tuple[tuple[str, str, int], ...]
    """The source, id and digest of each."""
    keys: bytes
    people: bytes
    terms: bytes


class Catalogue(Struct):
    stamp: str = ""
    """The graph holds the same one for as long as the two agree."""
    cards: dict[str, Card] = {}
    resumes: dict[str, Raw] = {}
    """By expert."""
    titles: dict[int, int] = {}
    """For the code of each phrase, the number of titles that establish it."""
    years: dict[int, int] = {}
    spellings: dict[str, dict[str, dict[str, int]]] = {}
    """By label and key, how often each spelling is used."""
    contested: set[str] = set()
    """The names and ids around authors who have no native id."""
    lines: dict[str, dict[int, int]] = {}
    """By source and fingerprint, the digest of the one item in a line of JSON."""

    def entries(self, source: str) -> dict[int, str]:
        """The id of each of a source's entries, by its digest."""
        return {digest: id for card in self.cards.values() for name, id, digest in card.entries if name == source}

    def holding(self, digests: Container[int]) -> list[str]:
        return [id for id, card in self.cards.items() for _, _, digest in card.entries if digest in digests]

    def sources(self) -> set[str]:
        return {source for card in self.cards.values() for source, _, _ in card.entries}

    def marked(self, field: Marks, any_of: Collection[int]) -> list[str]:
        lists: list[bytes] = list(map(attrgetter(field), self.cards.values()))
        held, wanted = np.frombuffer(b"".join(lists), np.int32), np.fromiter(any_of, np.int32)
        sieve = np.zeros(1 << 20, bool)  # `isin` sorts its input, so it gets only the likely marks.
        sieve[wanted & len(sieve) - 1] = True
        likely = np.flatnonzero(sieve[held & len(sieve) - 1])
        ends = np.cumsum(np.fromiter(map(len, lists), np.int64)) // held.itemsize
        owners = np.searchsorted(ends, likely[np.isin(held[likely], wanted)], side="right")
        return list(map(list(self.cards).__getitem__, np.unique(owners).tolist()))

    def save(self, path: Path) -> None:
        content = msgspec.msgpack.encode(self)
        with replacing(path) as file:
            file.writelines([_checksum(content), content])

    @classmethod
    def load(cls, path: Path, stamp: str) -> Self | None:
        """None unless it is whole and bears that stamp."""
        if not path.exists():
            return None
        stored, size = np.fromfile(path, np.uint8).data, len(_checksum(b""))
        if stored[:size] != _checksum(stored[size:]):
            return None
        catalogue = msgspec.msgpack.decode(stored[size:], type=cls)
        return catalogue if catalogue.stamp == stamp else None


def marks(texts: Iterable[str]) -> "array[int]":
    """A collision only brings a dossier that was not needed."""
    return array("i", [zlib.crc32(text.encode()) >> 1 for text in texts])


def tally(counts: dict[T, int], keys: Iterable[T], change: int) -> None:
    for key in keys:
        if total := counts.get(key, 0) + change:
            counts[key] = total
        else:
            counts.pop(key, None)


def _checksum(content: bytes | memoryview) -> bytes:
    return FORMAT + xxh3_64_digest(content)
