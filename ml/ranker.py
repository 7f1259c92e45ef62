"""Everything that scores people for a task: retrieval alone, or with trained models."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from ml.arrays import Floats, Ints, spans
from ml.aspects import Topics
from ml.corpus import Corpus
from ml.generator import Generator, Proposal, Task
from ml.retrieval import History, Match, Retriever
from ml.votes import Votes

POOL_SIZE = 176
POOL_WEIGHTS = {"retrieval": 1.0, "ptf": 0.1, "rag": 0.2}
"""Retrieval has the best recall at this depth, so the others add only their favourites."""
LEADERS = 30
COAUTHOR_SHARE = 0.5


class Ties(NamedTuple):
    """Symmetric matrices over some candidates."""

    papers: Floats
    strength: Floats


class Subgraph(NamedTuple):
    """What the reranker sees. People past the pool are scored against it and do not sway it, so that a person's
    score does not depend on who else is asked about."""

    match: Match
    proposals: Mapping[str, Proposal]
    experts: Ints
    pool_size: int
    ties: Ties


class Models(Protocol):
    @property
    def generators(self) -> Mapping[str, Generator]: ...

    def enrich(self, match: Match) -> Match: ...

    def rerank(self, subgraph: Subgraph) -> Floats: ...


class Ranker:
    def __init__(self, corpus: Corpus, models: Models | None = None) -> None:
        self.corpus, self.models = corpus, models
        self.retriever = Retriever(corpus)
        self.topics = Topics(self.retriever)
        self.generators: dict[str, Generator] = {"retrieval": self.retriever, **(models.generators if models else {})}

    def match(self, task: Task, history: History | None = None) -> Match:
        match = self.retriever.match(task, history)
        return self.models.enrich(match) if self.models and match.is_found else match


def pool(match: Match, proposals: Mapping[str, Proposal]) -> Ints:
    """The candidates that the generators favour between them, and the close co-authors of the best of those."""
    history, members = match.history, match.history.corpus.members
    favour = Votes.blend(*((POOL_WEIGHTS[name], proposal.probabilities) for name, proposal in proposals.items()))
    leaders = favour.best(LEADERS)
    cells, owners = spans(members.columns.indptr, leaders)
    works = members.columns.indices[cells]
    weights = history.visible[works] * np.exp2(-history.ages[works] / 3) / history.corpus.team_sizes[works]
    weights *= (favour.at(leaders) / np.sqrt(np.bincount(owners, weights) + 1e-9))[owners]
    return Votes.blend((1, favour), (COAUTHOR_SHARE, Votes.cast(members, works, weights))).best(POOL_SIZE)
