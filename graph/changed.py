"""Neo4j lets a query see a commit that is half applied: what it has matched may be deleted, and then reads as null."""

from typing import TypeVar

from convene.errors import UnavailableError

Value = TypeVar("Value")
OPTIONAL = {"title", "year", "venue", "orcid", "last_year", "paper", "organization"}


class NetworkChangedError(UnavailableError):
    """Something changed while a request was reading it. Such a request is answered again."""

    def __str__(self) -> str:
        return "The network changed while this request was being answered. Try again."


def whole(value: Value) -> Value:
    """Refuses a result with a null anywhere but under an optional key."""
    if value is None:
        raise NetworkChangedError
    if isinstance(value, dict):
        whole([item for key, item in value.items() if item is not None or key not in OPTIONAL])
    elif isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, str):
                whole(item)
    return value
