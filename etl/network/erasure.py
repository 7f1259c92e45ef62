"""Recognises an erased person in new records, from salted hashes alone."""

import secrets
from collections.abc import Iterator
from hashlib import blake2b

from msgspec.structs import replace

from convene.names import name_of
from convene.phrases import organization_key
from convene.records import Author, Profile, Record
from etl.identity import block_of, is_native
from etl.identity.ids import issuer_of
from etl.network.model import Corrections, item_id

MAX_COAUTHORS = 50
"""A longer list says nothing about who someone is."""


class Erased:
    def __init__(self, corrections: Corrections) -> None:
        self._corrections = corrections
        self._hashes = set(corrections.erased)

    def add(self, author: Author, item: Record | Profile, has_namesakes: bool) -> None:
        """Without namesakes in the network, the full name is enough to know the person again."""
        self._corrections.salt = self._corrections.salt or secrets.token_hex(16)
        name = name_of(author)
        signs = [*_ids(author, item)]
        for form in {_form(author), name.block} - {""}:
            signs += [form, *(f"{form}\t{clue}" for clue in _clues(author, item))]
            if author.id:
                signs.append(f"{form}\tissuer {issuer_of(author.id)}")
        if not has_namesakes:
            signs.append(f"{_form(author)}\tanywhere")
        self._hashes.update(map(self._hash, signs))

    def save(self) -> None:
        self._corrections.erased = sorted(self._hashes)

    def removed_from(self, item: Record | Profile) -> Record | Profile | None:
        """None if nobody is left."""
        if not self._hashes:
            return item
        return without(item, [author for author in authors_of(item) if self._is_erased(author, item)])

    def _is_erased(self, author: Author, item: Record | Profile) -> bool:
        if any(map(self._has, _ids(author, item))):
            return True
        form = _form(author)
        if not self._has(form) or is_native(author.id):
            return False
        if author.id and self._has(f"{form}\tissuer {issuer_of(author.id)}"):
            return False  # The source that numbered the erased person says that this is someone else.
        return any(self._has(f"{form}\t{clue}") for clue in ("anywhere", *_clues(author, item)))

    def _has(self, sign: str) -> bool:
        return self._hash(sign) in self._hashes

    def _hash(self, sign: str) -> str:
        return blake2b(sign.encode(), key=self._corrections.salt.encode(), digest_size=12).hexdigest()


def authors_of(item: Record | Profile) -> list[Author]:
    return item.authors if isinstance(item, Record) else [item.person]


def without(item: Record | Profile, authors: list[Author]) -> Record | Profile | None:
    if not authors:
        return item
    left = [author for author in authors_of(item) if author not in authors]
    return replace(item, authors=left) if left else None


def _ids(author: Author, item: Record | Profile) -> Iterator[str]:
    yield f"id {author.id}" if author.id else f"seat {item_id(item)}\t{author.name}"
    if author.orcid:
        yield f"orcid {author.orcid}"


def _form(author: Author) -> str:
    name = name_of(author)
    return f"{name.family} {name.first}" if name.first else name.block


def _clues(author: Author, item: Record | Profile) -> Iterator[str]:
    yield f"in {item_id(item)}"
    yield from (f"at {key}" for key in map(organization_key, author.orgs) if key)
    if len(authors := authors_of(item)) <= MAX_COAUTHORS:
        yield from (f"with {block_of(other)}" for other in authors if other != author)
