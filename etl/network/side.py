"""One version of the changed part of a network, old or new, as rows of the graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import count

from convene.records import Author, Profile
from convene.works import Work
from etl.identity import likely_duplicates
from etl.network import topics
from etl.network.experts import Expert, digest, expertise
from etl.network.model import Edit, State
from etl.network.papers import combined
from etl.network.resumes import Resume
from etl.network.storage import dossier_row
from graph import tables
from graph.tables import Nodes, Row, Rows
from graph.works import profile

_UNEDITED = Edit()


class Side:
    def __init__(self, state: State, graph: Rows) -> None:
        self.state, self.graph = state, graph
        self.latest_year = 0
        self.people: dict[str, Author] = {}
        self.spellings: defaultdict[Nodes, list[dict[str, str]]] = defaultdict(list)
        """For each use of some Expertise, Venue or Organization, their keys and spellings."""
        self.searchable: dict[str, Work] = {}
        """A paper's venue and skills stand as keys."""

    def add_papers(self, ids: Collection[str]) -> None:
        graph = self.graph
        for id, group in self.state.entries.items():
            if id not in ids or isinstance(record := combined(group), Profile):
                continue
            work, labels = self.state.works[id], topics.labels_of(group)
            title, abstract, year = record.title, record.abstract, record.year
            team, skills, venues = work.team, list(work.topics), _venue(record.venue)
            version = digest(title, abstract, year, record.venue, team, skills)
            row = (title or None, abstract or None, year, record.doi or None, labels and labels.model, version)
            graph.add_node(tables.PAPER, id, row)
            graph.add_links(tables.AUTHORED, id, _numbered(team))
            graph.add_links(tables.REQUIRES, id, _numbered(skills))
            graph.add_links(tables.PUBLISHED_IN, id, dict.fromkeys(venues, ()))
            self.spellings[tables.EXPERTISE].append(work.topics)
            self.spellings[tables.VENUE].append(venues)
            self.searchable[id] = Work(id, version, title, abstract, year, "".join(venues), team, skills)

    def add_dossiers(self, ids: Collection[str]) -> None:
        for id, group in self.state.entries.items():
            if id in ids:
                self.graph.add_node(tables.DOSSIER, id, dossier_row(group))

    def add_expert(self, id: str, resume: Resume, keys: Iterable[str], others: Iterable[str] | None) -> None:
        """With their links to these topics and people. Without `others`, nothing but their expertise."""
        if not resume.signatures:
            return
        graph, edit = self.graph, self.state.corrections.edits.get(id, _UNEDITED)
        graph.add_links(tables.HAS_EXPERTISE, id, expertise(resume, edit, keys))
        if others is None:
            return
        expert = Expert(id, resume, edit)
        graph.add_node(tables.EXPERT, id, expert.row())
        graph.add_links(tables.COAUTHORED, id, expert.ties(others, self.latest_year))
        self.people[id] = Author(expert.name, id, expert.orcid, sorted(expert.organizations))
        if expert.organizations:
            graph.add_links(tables.AFFILIATED_WITH, id, expert.affiliations)
            self.spellings[tables.ORGANIZATION].append(expert.organizations)
        if expert.digest:
            self.spellings[tables.EXPERTISE].append(expert.skills)
            work = profile(id, expert.digest, expert.biography, list(expert.skills.values()))
            self.searchable[work.id] = work

    def add_duplicates(self, people: list[Author]) -> None:
        apart = set(self.state.corrections.apart)
        for first, second, reason in likely_duplicates(people):
            if (first, second) not in apart:
                self.graph.add_links(tables.MAYBE_SAME_AS, first, {second: (reason,)})


def _numbered(keys: Collection[str]) -> dict[str, Row]:
    return dict(zip(keys, zip(count(1)), strict=False))


@lru_cache(maxsize=1 << 12)
def _venue(name: str) -> dict[str, str]:
    return topics.keyed([name])
