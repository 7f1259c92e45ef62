"""The institute's subjects and wording, as the two TOML files state them."""

from importlib.resources import files
from typing import TypeVar

from msgspec import Struct, toml

T = TypeVar("T")


class Lab(Struct):
    methods: list[str]
    problems: dict[str, str]
    evidence: list[str]
    outcomes: list[str]


class Department(Struct):
    name: str
    venues: list[str]
    rarity: str
    """A skill that only one person has."""
    labs: dict[str, Lab]


class Bridge(Struct):
    labs: tuple[str, str]
    problems: dict[str, str]


class Research(Struct):
    departments: list[Department]
    bridges: list[Bridge]


class Wording(Struct):
    given_names: list[str]
    family_name_starts: list[str]
    family_name_ends: list[str]
    titles: list[str]
    abstract: list[list[str]]


def _load(name: str, shape: type[T]) -> T:
    return toml.decode(files(__package__).joinpath(name).read_bytes(), type=shape)


RESEARCH = _load("research.toml", Research)
WORDING = _load("wording.toml", Wording)
