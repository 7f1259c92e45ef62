"""What the graph hands to the models."""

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
