"""Decides which mentions of authors are one person. Pure, and independent of the order of its input."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from anyascii import anyascii
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from convene.names import Name, block_of, compatible, name_of
from convene.phrases import organization_key
from convene.records import Author
from etl.identity.clustering import cluster
from etl.identity.duplicates import UnsurePair, likely_duplicates
from etl.identity.ids import Register, is_native, preferred
from etl.identity.people import Person

__all__ = ["Mention", "UnsurePair", "block_of", "compatible", "is_native", "likely_duplicates", "resolve"]

COAUTHORS_COMPARED = 30
"""Of a longer list, the first so many in the alphabet: two papers of one collaboration still share them."""

Circle = dict[str, frozenset[Name]]


class Mention(Struct):
    paper: str
    author: Author
    coauthors: Sequence[Author] = ()
    """The paper's whole list, with the author. Empty for a row of a roster."""
    year: int | None = None
    pinned: bool = False
    """The user chose the author's id, so it stands like a native one."""


def resolve(mentions: Iterable[Mention]) -> list[str]:
    """The expert id of each mention.

    A part of a network resolves as in the whole, if it has whole blocks and shares no id or ORCID with the rest.
    """
    mentions = list(mentions)
    pinned = {mention.author.id for mention in mentions if mention.pinned}
    register = Register((mention.author for mention in mentions), pinned)
    resolver = _Resolver(mentions, register)
    blocks: defaultdict[str, list[int]] = defaultdict(list)
    for place, mention in enumerate(mentions):
        blocks[block_of(mention.author)].append(place)
    for block in sorted(blocks):
        resolver.resolve_block(blocks[block])
    return [resolver.expert(place) for place in range(len(mentions))]


class _Resolver:
    def __init__(self, mentions: list[Mention], register: Register) -> None:
        self._mentions = mentions
        self._ids = [register.ids_of(mention.author) for mention in mentions]
        self._joined: dict[str, dict[str, str]] = {}
        """For an id that names have joined to others, all of them."""
        self._made_up: dict[int, str] = {}
        self._circles: dict[int, Circle] = {}

    def expert(self, place: int) -> str:
        return self._made_up.get(place) or preferred(self._current_ids(place))

    def resolve_block(self, places: list[int]) -> None:
        # People whom one issuer tells apart stay apart, so there is nothing to decide.
        if set.intersection(*(set(self._ids[place]) for place in places)):
            return
        for person in cluster(self._people(places)):
            if person.ids:
                self._joined |= dict.fromkeys(person.ids.values(), person.ids)
                for place in person.mentions:
                    self._ids[place] = self._ids[place] or person.ids
            else:
                self._made_up |= dict.fromkeys(person.mentions, _made_up_id(person))

    def _current_ids(self, place: int) -> dict[str, str]:
        ids = self._ids[place]
        return self._joined.get(preferred(ids), ids) if ids else ids

    def _people(self, places: list[int]) -> list[Person]:
        people: dict[object, Person] = {}
        for place in places:
            mention, ids = self._mentions[place], self._current_ids(place)
            name = name_of(mention.author)
            coauthors = {block: names for block, names in self._circle(mention).items() if block != name.block}
            person = Person(
                key=(mention.year or 9999, mention.paper, mention.author.name, preferred(ids) if ids else ""),
                ids=dict(ids),
                mentions=[place],
                names={name},
                papers={mention.paper} if mention.coauthors else set(),
                years={mention.year} if mention.year else set(),
                orgs=set(filter(None, map(organization_key, mention.author.orgs))),
                coauthors=coauthors,
                meetings=Counter(coauthors.keys()),
            )
            known = people.setdefault(preferred(ids) if ids else (mention.paper, mention.author.name), person)
            if known is not person:
                known.absorb(person)
        return list(people.values())

    def _circle(self, mention: Mention) -> Circle:
        """Worked out once for a list that its mentions share, as one of 3,000 authors needs."""
        if (circle := self._circles.get(id(mention.coauthors))) is None:
            circle = self._circles[id(mention.coauthors)] = {}
            for name in sorted({name_of(author) for author in mention.coauthors if author.name})[:COAUTHORS_COMPARED]:
                circle[name.block] = circle.get(name.block, frozenset()) | {name}
        return circle


def _made_up_id(person: Person) -> str:
    """From the earliest mention, so that new papers leave it alone."""
    _, paper, name, _ = person.key
    slug = "-".join(re.findall(r"[a-z\d]+", anyascii(name).lower()))[:60]
    return f"{slug}-{xxh3_64_hexdigest(f'{paper} {name}'.encode())[:8]}"
