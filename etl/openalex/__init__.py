"""What to ask of OpenAlex. The client stands apart, since HTTP is slow to import."""

from msgspec import Struct


class Query(Struct, frozen=True, omit_defaults=True):
    """Works that meet all of these. The first three take a name or an OpenAlex id, and a ROR id or an ORCID."""

    institution: str = ""
    author: str = ""
    topic: str = ""
    search: str = ""
    since: int | None = None
    """The first year of publication."""
