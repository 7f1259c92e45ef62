"""The first half of every request: propose candidates, read their ties from the graph, and score them."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from convene.errors import InvalidInputError
from convene.stages import stage
from graph import connectivity
from graph.database import Database
from ml.arrays import Floats, Ints, best
from ml.aspects import Aspect
from ml.assembly import likeliest_size
from ml.generator import Proposal, Task, Wishes
from ml.ranker import POOL_SIZE, Ranker, Subgraph, Ties, pool

GENERATORS = ("retrieval", "ptf", "rag")
PROPOSED_DEPTH = 20
SCORED_AT_ONCE = 400


class Ranking:
    """One task against one state of the index and models. People are named by id."""

    def __init__(self, database: Database, ranker: Ranker, task: Task, generator: str = "") -> None:
        if generator and generator not in ranker.generators:
            raise InvalidInputError(
                f"The {generator} generator is not trained. Run `convene train`."
                if generator in GENERATORS
                else f"There is no generator {generator!r}. Choose from {', '.join(GENERATORS)}."
            )
        self.database, self.ranker, self.corpus = database, ranker, ranker.corpus
        with stage("match"):
            self.match = ranker.match(task)
        self._generators = {name: one for name, one in ranker.generators.items() if generator in ("", name)}
        self._reranker = None if generator else ranker.models
        self._scores: dict[str, float] = {}

    @cached_property
    @stage("propose")
    def proposals(self) -> dict[str, Proposal]:
        if not self.match.is_found:
            return {}
        return {name: generator.propose(self.match) for name, generator in self._generators.items()}

    @cached_property
    def aspects(self) -> list[Aspect]:
        return self.ranker.topics.aspects(self.match)

    @cached_property
    def depth(self) -> Floats:
        """Experts of the corpus by aspects."""
        depths = [aspect.depth(self.corpus) for aspect in self.aspects]
        return np.array(depths, np.float32).reshape(len(depths), len(self.corpus.members.labels)).T

    @cached_property
    def _pool(self) -> Ints:
        if not self.proposals:
            return np.zeros(0, int)
        if self._reranker:
            return pool(self.match, self.proposals)
        (proposal,) = self.proposals.values()
        return proposal.probabilities.best(POOL_SIZE)

    def ids(self, experts: Ints) -> list[str]:
        return list(self.corpus.members.labels[experts])

    def candidates(self, count: int = 0) -> list[str]:
        """The generators' pool, and then, up to `count`, whoever else has a work that matches at all."""
        found = self.ids(self._pool)
        if found and count > len(found):
            matching = np.flatnonzero(self.match.words.bm25)
            votes = self.corpus.members.totals(matching, np.exp(2 * self.match.relevance(matching).clip(min=-20)))
            found = list(dict.fromkeys(found + self.ids(best(votes, count))))[:count]
        return found

    def specialists(self, each: int) -> list[str]:
        """The best people for each aspect, whom the task as a whole may not bring up."""
        found: list[str] = []
        for aspect in self.aspects:
            weights = aspect.weights * np.exp(self.match.relevance(aspect.works).clip(min=-20))
            found += self.ids(best(self.corpus.members.totals(aspect.works, weights), each))
        return found

    def depths(self, ids: Sequence[str]) -> Floats:
        """These people by aspects."""
        experts = self.corpus.members.find(ids)
        depths = np.zeros((len(ids), len(self.aspects)), np.float32)
        depths[experts >= 0] = self.depth[experts[experts >= 0]]
        return depths

    def scores(self, ids: Sequence[str]) -> Floats:
        """Anyone can be scored, and a score depends on the task and the person alone."""
        unscored = [id for id in dict.fromkeys(ids) if id not in self._scores]
        self._scores |= dict.fromkeys(unscored, 0.0)
        experts = self.corpus.members.find(unscored if len(self._pool) else [])
        for start in range(0, len(experts), SCORED_AT_ONCE):
            some = experts[start : start + SCORED_AT_ONCE]
            self._score(np.concatenate([self._pool, np.setdiff1d(some[some >= 0], self._pool)]))
        return np.array([self._scores[id] for id in ids])

    @stage("rerank")
    def _score(self, experts: Ints) -> None:
        ids = self.ids(experts)
        if self._reranker:
            with stage("ties"):
                ties = tie_matrices(connectivity.direct_ties(self.database, ids), len(ids))
            scores = self._reranker.rerank(Subgraph(self.match, self.proposals, experts, len(self._pool), ties))
        else:
            (proposal,) = self.proposals.values()
            scores = proposal.probabilities.at(experts).clip(max=1)
        self._scores |= zip(ids, scores.tolist(), strict=True)

    @stage("propose")
    def written_teams(self, count: int, size: int, include: Sequence[str], exclude: Collection[str]) -> list[list[str]]:
        """Whole teams from the generators that write them. With a size of 0, it follows from the scores."""
        size = size or max(likeliest_size(self.scores(self.candidates()), self.match.usual_size), len(include) + 1)
        inside, outside = (self.corpus.members.find(list(ids)) for ids in (include, exclude))
        wishes = Wishes(count, size, tuple(inside[inside >= 0].tolist()), tuple(outside[outside >= 0].tolist()))
        teams = (team for generator in self._generators.values() for team in generator.write(self.match, wishes))
        return [self.ids(np.array(team, int)) for team in teams]

    @cached_property
    def _favourites(self) -> dict[str, set[str]]:
        return {name: set(self.ids(one.probabilities.best(PROPOSED_DEPTH))) for name, one in self.proposals.items()}

    def proposed_by(self, id: str) -> list[str]:
        return [name for name, favourites in self._favourites.items() if id in favourites]


def tie_matrices(ties: connectivity.DirectTies, size: int) -> Ties:
    matrices = np.zeros((2, size, size), np.float32)
    matrices[:, ties.firsts, ties.seconds] = ties.papers, ties.strengths
    return Ties(*(matrices + matrices.transpose(0, 2, 1)))
