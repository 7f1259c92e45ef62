"""What the graph hands to the models."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Work(NamedTuple):
    """A past piece of team work or, with `is_profile`, what one person says of themselves."""

    id: str
    digest: str
    """Changes whenever another field does."""
    title: str
    abstract: str
    year: int | None
    venue: str
    members: list[str]
    skills: list[str]
    is_profile: bool = False

    @property
    def text(self) -> str:
        prose = f"{self.title}. {self.abstract}" if self.title or self.abstract else ", ".join(self.skills)
        return " ".join(prose.split())


class Change(NamedTuple):
    """What a load is about to do to the works."""

    since: str | None
    """The graph's revision before it, or None if the graph held no works."""
    added: Iterable[Work]
    dropped: list[str]
    """Ids. A work that changes is both dropped and added."""


Follower = Callable[[Change], Callable[[str], None]]
"""Gets ready for a change while it is written. What it returns is then called with the new revision."""
