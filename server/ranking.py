"""The first half of every request: propose candidates, read their ties from the graph, and score them."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from convene.errors import InvalidInputError
from convene.stages import stage
from ml.arrays import Floats, Ints, best
from ml.aspects import Aspect
from ml.assembly import likeliest_size
from ml.generator import Proposal, Task, Wishes
from ml.ranker import POOL_SIZE, Ranker, Subgraph, pool
from ml.votes import Votes
from server import limits
from server.enquiry import Enquiry

GENERATORS = ("retrieval", "ptf", "rag")
PROPOSED_DEPTH = 20
SCORED_AT_ONCE = 400
WORKS_A_CANDIDATE, WORKS_A_SPECIALIST = 5, 75
"""So many of the nearest works vote for each person sought, whatever the size of the network."""


class Ranking:
    """One task against one state of the index and models. People are named by id."""

    def __init__(self, enquiry: Enquiry, ranker: Ranker, task: Task, generator: str = "") -> None:
        if generator and generator not in ranker.generators:
            raise InvalidInputError(
                f"The {generator} generator is not trained. Run `convene train`."
                if generator in GENERATORS
                else f"There is no generator {generator!r}. Choose from {', '.join(GENERATORS)}."
            )
        self._enquiry, self.ranker, self.corpus = enquiry, ranker, ranker.corpus
        with stage("match"):
            self.match = ranker.match(task)
        self._generators = {name: one for name, one in ranker.generators.items() if generator in ("", name)}
        self._reranker = None if generator else ranker.models
        self._scores: dict[str, float] = {}
        self._experts: dict[str, int] = {}

    @cached_property
    @stage("propose")
    def proposals(self) -> dict[str, Proposal]:
        if not self.match.is_found:
            return {}
        return {name: generator.propose(self.match) for name, generator in self._generators.items()}

    @cached_property
    @stage("aspects")
    def aspects(self) -> list[Aspect]:
        return self.ranker.topics.aspects(self.match)

    @cached_property
    @stage("propose")
    def _pool(self) -> Ints:
        if not self.proposals:
            return np.zeros(0, int)
        if self._reranker:
            return pool(self.match, self.proposals)
        (proposal,) = self.proposals.values()
        return proposal.probabilities.best(POOL_SIZE)

    @cached_property
    def _pool_ids(self) -> list[str]:
        return self.ids(self._pool)

    def ids(self, experts: Ints) -> list[str]:
        ids: list[str] = self.corpus.members.labels[experts].tolist()
        self._experts |= zip(ids, experts.tolist(), strict=True)
        return ids

    def experts(self, ids: Sequence[str]) -> Ints:
        """Their numbers in the corpus, or -1."""
        if unknown := [id for id in ids if id not in self._experts]:
            self._experts |= zip(unknown, self.corpus.members.find(unknown).tolist(), strict=True)
        return np.array([self._experts[id] for id in ids], int)

    @stage("propose")
    def candidates(self, count: int = 0) -> list[str]:
        """The generators' pool, and then, up to `count`, whoever else has a work that matches at all."""
        if not 0 < len(found := self._pool_ids) < count:
            return found
        # Every page of a list of experts is drawn from the same votes.
        for depth in (WORKS_A_CANDIDATE * max(count, limits.EXPERTS), len(self.corpus)):
            works = best(self.match.words.bm25, depth)
            votes = Votes.cast(self.corpus.members, works, np.exp(2 * self.match.relevance(works).clip(min=-20)))
            if len(votes.keys) >= count or len(works) < depth:
                break
        return list(dict.fromkeys(found + self.ids(votes.best(count))))[:count]

    def front(self, count: int) -> list[str]:
        """Candidates among whom are the `count` best. Without a reranker, the pool is already in their order."""
        return self.candidates(count) if self._reranker or count > len(self._pool) else self.ids(self._pool[:count])

    @stage("aspects")
    def specialists(self, each: int) -> list[str]:
        """The best people for each aspect, whom the task as a whole may not bring up."""
        found: list[str] = []
        for aspect in self.aspects:
            near = best(aspect.weights * self.match.words.bm25.take(aspect.works), WORKS_A_SPECIALIST * each)
            works = aspect.works[near]
            weights = aspect.weights[near] * np.exp(self.match.relevance(works).clip(min=-20))
            found += self.ids(Votes.cast(self.corpus.members, works, weights).best(each))
        return found

    @stage("aspects")
    def depths(self, ids: Sequence[str]) -> Floats:
        """These people by aspects."""
        experts = self.experts(ids)
        depths = [aspect.depth(self.corpus, experts) for aspect in self.aspects]
        return np.array(depths, np.float32).reshape(len(depths), len(ids)).T

    def scores(self, ids: Sequence[str]) -> Floats:
        """Anyone can be scored, and a score depends on the task and the person alone."""
        if unscored := [id for id in ids if id not in self._scores]:
            self._scores |= dict.fromkeys(unscored, 0.0)
            experts = self.experts(unscored if len(self._pool) else [])
            self._score(experts[experts >= 0])
        return np.array([self._scores[id] for id in ids])

    @stage("rerank")
    def _score(self, experts: Ints) -> None:
        if not len(experts):
            return
        if not self._reranker:
            (proposal,) = self.proposals.values()
            self._scores |= zip(self.ids(experts), proposal.probabilities.at(experts).clip(max=1).tolist(), strict=True)
            return
        outsiders = np.setdiff1d(experts, self._pool)
        for some in np.split(outsiders, range(SCORED_AT_ONCE, len(outsiders), SCORED_AT_ONCE)):
            ids = self.ids(together := np.concatenate([self._pool, some]))
            subgraph = Subgraph(self.match, self.proposals, together, len(self._pool), self._enquiry.ties(ids))
            self._scores |= zip(ids, self._reranker.rerank(subgraph).tolist(), strict=True)

    @stage("propose")
    def written_teams(self, count: int, size: int, include: Sequence[str], exclude: Collection[str]) -> list[list[str]]:
        """Whole teams from the generators that write them. With a size of 0, it follows from the scores."""
        size = size or max(likeliest_size(self.scores(self.candidates()), self.match.usual_size), len(include) + 1)
        inside, outside = (self.experts(list(ids)) for ids in (include, exclude))
        wishes = Wishes(count, size, tuple(inside[inside >= 0].tolist()), tuple(outside[outside >= 0].tolist()))
        teams = (team for generator in self._generators.values() for team in generator.write(self.match, wishes))
        return [self.ids(np.array(team, int)) for team in teams]

    @cached_property
    def _favourites(self) -> dict[str, set[str]]:
        return {name: set(self.ids(one.probabilities.best(PROPOSED_DEPTH))) for name, one in self.proposals.items()}

    def proposed_by(self, id: str) -> list[str]:
        return [name for name, favourites in self._favourites.items() if id in favourites]
