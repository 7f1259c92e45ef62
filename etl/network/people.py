"""Decides which expert each author is, among the namesakes that a change reaches."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import replace

from convene.records import Author
from etl.identity import Mention, block_of, is_native, resolve
from etl.network.model import Outline
from etl.network.workspace import Workspace

Seat = tuple[str, int]
"""A work's id and a place in its list of authors."""


def update(workspace: Workspace) -> None:
    """An author with a native id is that expert, so names are compared only around authors without one."""
    works, pins = workspace.after.works, workspace.after.corrections.pins
    contested = workspace.catalogue.contested
    changed = _with_changed_people(workspace)
    seeds = contested & workspace.corrected
    for work in changed:
        for author, pin in zip(work.authors, pins_of(work, pins), strict=True):
            if pin or not is_native(author.id):
                seeds.update(handles_of(author, pin))
            elif contested:
                seeds.update(contested.intersection(handles_of(author)))
    seats, reached = _reach(workspace, seeds)
    contested -= reached

    mentions = []
    for id, pin_list in ((id, pins_of(works[id], pins)) for id in seats):
        work = works[id]
        for place in seats[id]:
            author, pin = work.authors[place], pin_list[place]
            contested.update(handles_of(author, pin))
            pinned = replace(author, id=pin) if pin else author
            mentions.append(Mention(id, pinned, work.authors, work.year, pinned=bool(pin)))
    experts = iter(resolve(mentions))
    for id, places in seats.items():
        resolved = {place: next(experts) for place in places}
        works[id] = replace(works[id], experts=[resolved.get(*seat) for seat in enumerate(works[id].experts)])


def handles_of(author: Author, pin: str = "") -> list[str]:
    """Authors who share none of these, even through others, have no bearing on who the other is."""
    ids = (author.id, pin, author.orcid and f"orcid:{author.orcid}")
    return [f"name {block_of(author)}", *filter(None, ids)]


def pins_of(work: Outline, pins: dict[str, str]) -> list[str]:
    """The expert whom the user chose for each author, if any."""
    if not pins:
        return [""] * len(work.authors)
    return [
        next((pins[key] for key in (*seats, author.id) if key in pins), "")
        for author, seats in zip(work.authors, seat_keys(work), strict=True)
    ]


def seat_keys(work: Outline) -> Iterator[list[str]]:
    """Names each authorship in ways that outlast a new spelling, a new co-author or a second source of the paper."""
    seen: Counter[str] = Counter()
    for author in work.authors:
        seen[block := block_of(author)] += 1
        yield [f"{id}\t{block}\t{seen[block]}" for id in (work.id, *work.aliases)]


def _with_changed_people(workspace: Workspace) -> list[Outline]:
    changed = workspace.changed_works(attrgetter("authors", "year", "aliases"))
    if workspace.corrected:
        workspace.find_people(workspace.corrected)
        changed += [
            work for work in workspace.before.works.values() if not workspace.corrected.isdisjoint(work.experts)
        ]
    return changed


def _reach(workspace: Workspace, seeds: set[str]) -> tuple[dict[str, list[int]], set[str]]:
    """The places, by work, of all authors connected to the seeds, and the handles that connect them."""
    works, pins = workspace.after.works, workspace.after.corrections.pins
    holders: defaultdict[str, list[tuple[Seat, list[str]]]] = defaultdict(list)
    seats: defaultdict[str, set[int]] = defaultdict(set)
    reached: set[str] = set()
    unindexed = list(works)
    while frontier := seeds - reached:
        reached |= frontier
        for id in unindexed + workspace.find_people(frontier):
            for place, handles in enumerate(map(handles_of, works[id].authors, pins_of(works[id], pins))):
                for handle in handles:
                    holders[handle].append(((id, place), handles))
        unindexed = []
        for (id, place), handles in (holder for handle in frontier for holder in holders[handle]):
            seats[id].add(place)
            seeds.update(handles)
    return {id: sorted(places) for id, places in seats.items()}, reached
