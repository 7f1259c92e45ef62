"""Conflicts of interest and other paths between people, as messages."""

from collections.abc import Collection
from datetime import date
from itertools import pairwise
from typing import Any

from convene.errors import InvalidInputError
from convene.v1 import convene_pb2 as pb
from graph import conflicts
from graph.database import Database
from server import limits
from server.teams import naming

DEFAULT_MONTHS = 48


def since_year(window: pb.ConflictWindow) -> int:
    """The first year that the window touches."""
    months = limits.check("The conflict window", window.months, limits.MONTHS)
    try:
        day = date.fromisoformat(window.as_of.strip()) if window.as_of else date.today()
    except ValueError as error:
        raise InvalidInputError(f"{window.as_of[:40]!r} is not a date. Write it like 2025-03-31.") from error
    return (12 * day.year + day.month - 1 - (months if window.HasField("months") else DEFAULT_MONTHS)) // 12


def check(database: Database, request: pb.CheckConflictsRequest) -> pb.CheckConflictsResponse:
    since = since_year(request.window)
    applicants, people = naming.people(database, request.applicants, True), naming.people(database, request.people)
    if not applicants and len(people) < 2:
        raise InvalidInputError("There is nothing to check. Name an applicant, or at least two people.")
    found = between(database, applicants or people, list(people) or None, since)
    if not applicants:
        found = [conflict for conflict in found if conflict.person.id < conflict.applicant.id]
    involved = {one.person.id for one in found} | (set() if applicants else {one.applicant.id for one in found})
    clear = [pb.Person(id=id, name=name) for id, name in people.items() if id not in involved]
    return pb.CheckConflictsResponse(conflicts=found, clear=clear, since_year=since)


def between(database: Database, applicants: Collection[str], people: list[str] | None, since: int) -> list[pb.Conflict]:
    return [_conflict(**row) for row in conflicts.paths(database, applicants, people, since)]


def _conflict(people: list[dict[str, str]], paper: dict[str, Any] | None, organization: str | None) -> pb.Conflict:
    first, middle, last = pairwise(people)
    steps = [link(*first), link(*middle, paper=paper, organization=organization), link(*last)]
    path = [step for step in steps if step.source.id != step.target.id]
    return pb.Conflict(
        person=steps[0].source,
        applicant=steps[-1].target,
        kind=steps[1].kind,
        path=path,
        description="; ".join(step.description for step in path) or f"{people[0]['name']} is an applicant",
    )


def link(
    source: dict[str, str], target: dict[str, str], paper: dict[str, Any] | None = None, organization: str | None = None
) -> pb.Link:
    """With neither a paper nor an organization, the two may be one person."""
    one, other = source["name"], target["name"]
    if paper:
        kind = pb.LINK_KIND_COAUTHOR
        words = f"{one} wrote “{paper['title'] or paper['id']}” ({paper['year'] or 'undated'}) with {other}"
    elif organization:
        kind, words = pb.LINK_KIND_ORGANIZATION, f"{one} shares {organization} with {other}"
    else:
        kind, words = pb.LINK_KIND_SAME_PERSON, f"{one} ({source['id']}) may be {other} ({target['id']})"
    return pb.Link(
        source=pb.Person(**source),
        target=pb.Person(**target),
        kind=kind,
        paper=pb.Paper(**paper) if paper else None,
        organization=organization or "",
        description=words,
    )
