"""Turns the changed part of a workspace into two subgraphs: as it is stored, and as it should be."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache

import msgspec

from convene.progress import progress
from convene.records import Author, Profile
from etl.identity import block_of, likely_duplicates
from etl.network import people, topics
from etl.network.experts import Expert, appearances, digest
from etl.network.ledger import tally
from etl.network.model import Edit, State
from etl.network.papers import combined, keys_of
from etl.network.workspace import Workspace
from graph import dossiers, tables
from graph.tables import Nodes, Row, Subgraph

_UNEDITED = Edit()


def project(workspace: Workspace) -> tuple[Subgraph, Subgraph]:
    old, new = _Side(workspace.before), _Side(workspace.after)
    _count_years(workspace, old, new)
    changed = workspace.changed_works()
    rewritten = {work.id for work in changed}
    rewritten |= {id for id, group in new.state.entries.items() if group != old.state.entries.get(id)}

    focus = {id for work in changed for id in work.experts} | workspace.corrected
    if old.latest_year != new.latest_year:  # Every tie has aged.
        workspace.find_all()
        focus |= {id for work in new.state.works.values() for id in work.experts}
    workspace.find("experts", focus)
    with progress("Summing up people"):
        for side in (old, new):
            side.add_papers(rewritten)
            side.add_experts(focus)
    _name_nodes(workspace, old, new)
    _flag_duplicates(workspace, old, new)

    old.graph.nodes[tables.DOSSIER] = dict.fromkeys(rewritten & old.state.works.keys(), ())
    new.graph.nodes[tables.DOSSIER] = {id: _dossier(workspace, id) for id in new.state.works if id in rewritten}
    old.graph.nodes[tables.LEDGER] = workspace.ledger.stored_rows
    new.graph.nodes[tables.LEDGER] = workspace.ledger.rows()
    return old.graph, new.graph


class _Side:
    def __init__(self, state: State) -> None:
        self.state = state
        self.graph = Subgraph()
        self.latest_year = 0
        self.people: dict[str, Author] = {}
        self.spellings: defaultdict[Nodes, list[tuple[str, str]]] = defaultdict(list)
        """The key and spelling of each use of an Expertise, Venue or Organization."""

    def add_papers(self, ids: Collection[str]) -> None:
        nodes, links = self.graph.nodes, self.graph.links
        for id, group in self.state.entries.items():
            if id not in ids or isinstance(record := combined(group), Profile):
                continue
            work, labels = self.state.works[id], topics.labels_of(group)
            team, venues = work.team, _venue(record.venue)
            nodes[tables.PAPER][id] = (
                record.title or None,
                record.abstract or None,
                record.year,
                record.doi or None,
                labels and labels.model,
                digest(record.title, record.abstract, record.year, record.venue, team, list(work.topics)),
            )
            links[tables.AUTHORED][id] = _numbered(team)
            links[tables.REQUIRES][id] = _numbered(work.topics)
            links[tables.PUBLISHED_IN][id] = dict.fromkeys(venues, ())
            self.spellings[tables.EXPERTISE].extend(work.topics.items())
            self.spellings[tables.VENUE].extend(venues.items())

    def add_experts(self, ids: Collection[str]) -> None:
        nodes, links = self.graph.nodes, self.graph.links
        for id, found in appearances(self.state.works.values(), ids).items():
            expert = Expert(id, found, self.state.corrections.edits.get(id, _UNEDITED))
            nodes[tables.EXPERT][id] = expert.row()
            links[tables.HAS_EXPERTISE][id] = expert.expertise()
            links[tables.AFFILIATED_WITH][id] = expert.affiliations
            links[tables.COAUTHORED][id] = expert.ties(ids, self.latest_year)
            self.people[id] = Author(expert.name, id, expert.orcid, sorted(expert.organizations))
            if expert.skills or expert.organizations:
                self.spellings[tables.EXPERTISE].extend(expert.skills.items())
                self.spellings[tables.ORGANIZATION].extend(expert.organizations.items())

    def add_duplicates(self, people: list[Author]) -> None:
        apart = set(self.state.corrections.apart)
        for first, second, reason in likely_duplicates(people):
            if (first, second) not in apart:
                self.graph.links[tables.MAYBE_SAME_AS].setdefault(first, {})[second] = (reason,)


def _numbered(keys: Collection[str]) -> dict[str, Row]:
    return {key: (number,) for number, key in enumerate(keys, 1)}


@lru_cache(maxsize=1 << 12)
def _venue(name: str) -> dict[str, str]:
    return topics.keyed([name])


def _count_years(workspace: Workspace, old: _Side, new: _Side) -> None:
    years = workspace.ledger.page("years", dict[str, int])
    old.latest_year = max(map(int, years), default=0)
    for side, sign in ((old, -1), (new, 1)):
        for year, count in Counter(work.year for work in side.state.works.values() if work.year).items():
            tally(years, str(year), sign * count)
    new.latest_year = max(map(int, years), default=0)
    for side in (old, new):
        side.graph.nodes[tables.NETWORK]["convene"] = (side.latest_year or None,)


def _name_nodes(workspace: Workspace, old: _Side, new: _Side) -> None:
    """Such a node exists while anything uses its key, and bears the commonest spelling."""
    for table in (tables.EXPERTISE, tables.VENUE, tables.ORGANIZATION):
        changes = Counter(new.spellings[table])
        changes.subtract(Counter(old.spellings[table]))
        if not (keys := {key for (key, _), change in changes.items() if change}):
            continue
        uses = workspace.ledger.page(f"{table.label} spellings", dict[str, dict[str, int]])
        old.graph.nodes[table] = {key: _name(uses[key]) for key in keys if key in uses}
        for (key, spelling), change in changes.items():
            tally(uses.setdefault(key, {}), spelling, change)
            if not uses[key]:
                del uses[key]
        new.graph.nodes[table] = {key: _name(uses[key]) for key in keys if key in uses}


def _name(spellings: dict[str, int]) -> Row:
    return (max(spellings, key=lambda spelling: (spellings[spelling], spelling)),)


def _flag_duplicates(workspace: Workspace, old: _Side, new: _Side) -> None:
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


def _dossier(workspace: Workspace, id: str) -> Row:
    work, group = workspace.after.works[id], workspace.after.entries[id]
    pins = people.pins_of(work, workspace.after.corrections.pins)
    return (
        msgspec.json.encode(work).decode(),
        msgspec.json.encode(group).decode(),
        [entry.source for entry in group],
        [entry.digest for entry in group],
        dossiers.marks(key for entry in group for key in keys_of(entry)),
        dossiers.marks(handle for handles in map(people.handles_of, work.authors, pins) for handle in handles),
        dossiers.marks(work.experts),
        workspace.terms.get(id) or None,
    )
