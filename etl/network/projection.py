"""Turns the changed part of a workspace into rows of the graph: as they are stored, and as they should be."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain
from operator import attrgetter

import msgspec

from convene.progress import progress, track
from convene.works import Work
from etl.identity import block_of
from etl.network.catalogue import tally
from etl.network.resumes import Resume, seats_by_expert, topics_and_partners
from etl.network.side import Side
from etl.network.workspace import Workspace
from graph import tables
from graph.tables import Rows

_decode_resume = msgspec.msgpack.Decoder(Resume).decode


def project(workspace: Workspace, before: Rows, after: Rows) -> tuple[Iterator[Work], list[str]]:
    """Returns the works that the search index must take in, in the order of their ids, and those it must drop."""
    old, new = Side(workspace.before, before), Side(workspace.after, after)
    _count_years(workspace.catalogue.years, old, new)
    retold = {id for id, group in new.state.entries.items() if group != old.state.entries.get(id)}
    retold |= old.state.entries.keys() - new.state.entries.keys()
    changed = {work.id for work in workspace.changed_works()}
    with progress("Summing up papers"):
        for side in (old, new):
            side.add_papers(retold | changed)
            side.add_dossiers(retold)
    _sum_up_people(workspace, changed, old, new)
    _name_nodes(workspace, old, new)
    _flag_duplicates(workspace, old, new)
    return _for_index(workspace, old, new)


def _count_years(years: dict[int, int], old: Side, new: Side) -> None:
    old.latest_year = max(years, default=0)
    for side, sign in ((old, -1), (new, 1)):
        for year, works in Counter(work.year for work in side.state.works.values() if work.year).items():
            tally(years, [year], sign * works)
    new.latest_year = max(years, default=0)
    for side in (old, new):
        side.graph.add_node(tables.NETWORK, "convene", (side.latest_year or None,))


def _sum_up_people(workspace: Workspace, changed: Collection[str], old: Side, new: Side) -> None:
    """Most people whom a change reaches only have a paper whose topics have shifted."""
    resumes = workspace.catalogue.resumes
    gone, come = (seats_by_expert(w for id, w in side.state.works.items() if id in changed) for side in (old, new))
    recast = workspace.changed_works(attrgetter("authors", "experts", "year", "profile"))
    # Stated skills weigh on topics that no changed paper has, and a new year ages every tie.
    redone = workspace.corrected.union(
        (work.experts[0] for work in recast if work.profile), resumes if old.latest_year != new.latest_year else ()
    )
    personal = redone.union(chain.from_iterable(work.experts for work in recast))
    for id in track(dict.fromkeys([*come, *gone, *redone]), "Summing up people"):
        lost, gained = gone.get(id, []), come.get(id, [])
        resume = _decode_resume(resumes[id]) if id in resumes else Resume()
        is_whole = id in redone or id not in resumes
        keys, others = (resume.topics, resume.joint) if is_whole else topics_and_partners(lost + gained)
        old.add_expert(id, resume, keys, others if id in personal else None)
        resume.count(lost, -1)
        resume.count(gained, 1)
        new.add_expert(id, resume, keys, others if id in personal else None)
        resumes[id] = msgspec.Raw(msgspec.msgpack.encode(resume))
        if not resume.signatures:
            del resumes[id]


def _name_nodes(workspace: Workspace, old: Side, new: Side) -> None:
    """Such a node exists while anything uses its key, and bears the commonest spelling."""
    for table in (tables.EXPERTISE, tables.VENUE, tables.ORGANIZATION):
        changes, withdrawn = (Counter(chain.from_iterable(map(dict.items, s.spellings[table]))) for s in (new, old))
        changes.subtract(withdrawn)
        keys = sorted({key for (key, _), change in changes.items() if change})
        uses = workspace.catalogue.spellings.setdefault(table.label, {})
        for key in filter(uses.__contains__, keys):
            old.graph.add_node(table, key, (_name(uses[key]),))
        for (key, spelling), change in changes.items():
            tally(uses.setdefault(key, {}), [spelling], change)
            if not uses[key]:
                del uses[key]
        for key in filter(uses.__contains__, keys):
            new.graph.add_node(table, key, (_name(uses[key]),))


def _name(spellings: dict[str, int]) -> str:
    return max(zip(spellings.values(), spellings, strict=True))[1]


def _for_index(workspace: Workspace, old: Side, new: Side) -> tuple[Iterator[Work], list[str]]:
    spellings = workspace.catalogue.spellings
    skill = cache(lambda key: _name(spellings[tables.EXPERTISE.label][key]))
    venue = cache(lambda key: key and _name(spellings[tables.VENUE.label][key]))
    named = (
        work if work.is_profile else work._replace(venue=venue(work.venue), skills=list(map(skill, work.skills)))
        for id, work in sorted(new.searchable.items())
        if work != old.searchable.get(id)
    )
    return named, [id for id, work in old.searchable.items() if work != new.searchable.get(id)]


def _flag_duplicates(workspace: Workspace, old: Side, new: Side) -> None:
    changed = [
        person
        for side in (old, new)
        for id, person in side.people.items()
        if old.people.get(id) != new.people.get(id) or id in workspace.corrected
    ]
    if not changed:
        return
    blocks, orcids = set(map(block_of, changed)), {person.orcid for person in changed if person.orcid}
    stored = workspace.namesakes(blocks, orcids)
    ids = {person.id for person in changed}
    old.add_duplicates(stored)
    new.add_duplicates(
        [each for each in stored if each.id not in ids] + [new.people[id] for id in ids & new.people.keys()]
    )
