"""Turns the people and organizations that a request names into ids and keys."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from convene.errors import InvalidInputError, NotFoundError
from convene.names import Name, agreement, parse
from convene.phrases import organization_key
from convene.v1 import convene_pb2 as pb
from graph import lookup
from graph.database import Database
from server import limits

ORCID = re.compile(r"(?:(?:https?://)?(?:www\.)?orcid\.org/|orcid:\s*)?(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dx])", re.I)
CHOICES_SHOWN = 10


class Found(NamedTuple):
    person: pb.Namesake
    twins: list[str]


def find(database: Database, text: str) -> list[Found]:
    """Everyone whom the text may mean, by the first reading that fits anybody."""
    text = text.strip()
    limits.check("The length of a name", len(text), limits.NAME_CHARACTERS)
    orcid = "-".join(match.groups()).upper() if (match := ORCID.fullmatch(text)) else ""
    if rows := lookup.namesakes(database, text, orcid, []):
        return [Found(pb.Namesake(**person), twins) for person, twins in rows]
    for block, fits in _readings(text) if text and not orcid else ():
        rows = lookup.namesakes(database, "", "", [block])
        if found := [Found(pb.Namesake(**person), twins) for person, twins in rows if fits(person["name"])]:
            return found
    return []


def _readings(text: str) -> Iterator[tuple[str, Callable[[str], bool]]]:
    """As written, with the family name first, and as a family name alone."""

    def agrees_with(name: Name) -> Callable[[str], bool]:
        return lambda other: agreement(name, parse(other)) is not None

    for name in _orders(text):
        yield name.block, agrees_with(name)
    whole = parse(text)
    if whole.initials:
        yield f"{whole.family} ", lambda other: other.casefold().endswith(f" {text.casefold()}")
    else:
        yield f"{whole.family} ", lambda other: parse(other).family == whole.family


def _orders(text: str) -> list[Name]:
    family, _, given = text.partition("," if "," in text else " ")
    turned = parse(f"{given} {family}")
    return [turned, parse(text)] if "," in text else [parse(text), turned]


def people(database: Database, texts: Sequence[str], are_applicants: bool = False) -> dict[str, str]:
    """Names by id, in the order given. An applicant may stand for several records that are likely one person."""
    limits.check("The number of people named", len(texts), limits.PEOPLE_NAMED)
    known, named = lookup.names(database, texts), {}
    for text in dict.fromkeys(texts):
        if text in known:
            named[text] = known[text]
            continue
        found = find(database, text)
        if not found:
            raise NotFoundError(f"No expert has the id, ORCID or name {text!r}. `convene people NAME` looks people up.")
        found = [one for one in found if parse(one.person.name) == _orders(text)[0]] or found
        is_one = all(first.person.id in second.twins for first, second in combinations(found, 2))
        if len(found) > 1 and not (are_applicants and is_one):
            choices = "; ".join(_choice(one.person) for one in found[:CHOICES_SHOWN])
            raise InvalidInputError(f"{text!r} may mean {len(found)} people. Give the id of one: {choices}.")
        named |= {one.person.id: one.person.name for one in found}
    return named


def _choice(person: pb.Namesake) -> str:
    papers = f"{person.paper_count} paper{'s' * (person.paper_count != 1)}"
    return f"{person.id} ({', '.join([person.name[:80], *person.organizations[:1], papers])})"


def organizations_like(database: Database, text: str) -> dict[str, str]:
    """Names by key."""
    limits.check("The length of a name", len(text), limits.NAME_CHARACTERS)
    key = organization_key(text)
    return lookup.organizations(database, key, text.strip()) if key else {}


def organization(database: Database, text: str) -> str:
    """Its key. An unknown one is refused, since a slip in an exclusion would otherwise exclude nobody."""
    found = organizations_like(database, text)
    if not found:
        raise NotFoundError(f"No organization in this network is named like {text!r}. Try a part of its name.")
    if len(found) > 1:
        raise InvalidInputError(f"{text!r} may mean several organizations. Name one: {'; '.join(found.values())}.")
    return next(iter(found))
