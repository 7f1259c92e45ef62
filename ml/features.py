"""A candidate subgraph as numbers. Serving and training share this code, and see only the visible history."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from convene.ties import MAX_TIE_AUTHORS
from ml.arrays import Floats, spans
from ml.careers import Careers
from ml.lexicon import Hits
from ml.models.mixture import Wordings
from ml.models.space import Space
from ml.models.vectors import Vectors
from ml.ranker import Subgraph

EDGE_KINDS = 5


class Features(NamedTuple):
    nodes: Floats
    """Candidates by features."""
    edges: Floats
    """Kinds by receivers by senders."""


def features_of(subgraph: Subgraph, space: Space) -> Features:
    people = _Candidates(subgraph)
    columns = [
        *people.nearness(),
        *people.contribution(space.wordings),
        *people.direction(space.vectors),
        *people.vocabulary(),
        *people.activity(),
        *people.request(),
    ]
    for proposal in subgraph.proposals.values():
        chances = proposal.probabilities.at(subgraph.experts)
        columns += [np.log(chances + 1e-4), np.sqrt(chances)]
    nodes = np.empty((len(columns), len(subgraph.experts)), np.float32)
    for row, column in zip(nodes, columns, strict=True):
        row[:] = column
    return Features(nodes.T, people.edges())


class _Candidates(Careers):
    def __init__(self, subgraph: Subgraph) -> None:
        self.subgraph, self.match = subgraph, subgraph.match
        super().__init__(self.match.history, subgraph.experts)
        scaled = [channel.scaled(self.works) for channel in self.match.channels.values()]
        self.scores = np.stack([sum(scaled) / len(scaled), *scaled])
        """The relevance of each entry, and then each channel's."""
        self.soft = np.exp(1.5 * self.scores)
        self.sharp = self.soft**2
        self.freshness = np.exp2(-self.ages / 2)
        closest = self.match.nearest[:50]
        weights, ages = np.exp(self.match.relevance(closest)), self.match.history.ages[closest]
        self.era = ages @ weights / weights.sum()
        """How long ago such tasks were done."""
        self.era_spread = np.sqrt((ages - self.era) ** 2 @ weights / weights.sum())
        in_era = np.exp(-np.abs(self.ages - self.era) / (1 + self.era_spread / 2))
        self.roles = np.stack([self.is_first, self.is_last, self.is_first * self.freshness, 1 / self.sizes, in_era])
        """Ways to weigh each entry by what it was to its author."""

    def nearness(self) -> Iterator[Floats]:
        """How near a candidate's works are to the task, by each channel and then in more detail by all together."""
        scores, soft, sharp = self.scores, self.soft, self.sharp
        yield from self.most(scores)
        yield from self.most(scores - 0.15 * self.ages)
        yield from self.total(scores) / self.counts
        yield from self.total(scores * self.freshness) / self.total(self.freshness + 1e-6)
        yield from self.log_total(soft * self.freshness)
        yield from self.log_total(sharp / np.sqrt(self.sizes))
        for votes in (soft[0], sharp[0]):
            yield self.log_total(votes)
            yield from self.log_total(votes * self.roles)
        attention = sharp[0] / self.total(sharp[0])[self.owners]
        for trait in (np.log1p(self.ages), np.log(self.sizes), self.is_first, self.is_last, attention):
            yield self.total(attention * trait)
        for hits in (self.match.words, self.match.pairs):
            yield np.sqrt(self.most(hits.cosine[self.works]))
        venues = self.corpus.venues
        favoured = venues.totals(self.match.nearest, self.match.shares) / (venues.frequencies + 20) * len(self.corpus)
        cells, entries = spans(venues.rows.indptr, self.works)
        liking = np.bincount(self.owners[entries], favoured[venues.rows.indices[cells]], self.people)
        yield np.log(liking / self.counts + 0.1)

    def contribution(self, wordings: Wordings) -> Iterator[Floats]:
        """How much a candidate's works add, when the task is explained as a mixture of the nearest."""
        weights = wordings.mixture(self.match, self.works)
        total, votes = self.total(weights), self.soft[0] * np.exp(weights.clip(max=6))
        yield from np.arcsinh([total, total / np.sqrt(self.counts), self.total(weights * self.freshness)])
        yield from np.arcsinh(self.total(weights * self.roles))
        yield from (self.most(weights), self.most(weights - 0.3 * self.ages))
        yield from (self.log_total(votes), self.log_total(votes * self.freshness))

    def direction(self, vectors: Vectors) -> Iterator[Floats]:
        """Whether a candidate's recent works, and their near ones, point at the task when taken together."""
        assert self.match.vector is not None
        for weights in (np.exp2(-self.ages / 4), self.soft[0]):
            sums = vectors.sums(self, weights)
            lengths = np.linalg.norm(sums, axis=1) + 1e-6
            yield sums @ self.match.vector / lengths
            yield lengths / (self.total(weights) + 1e-6)

    def vocabulary(self) -> Iterator[Floats]:
        """What a candidate has made of the task's terms, across all of their works and lately."""
        weights = np.stack([np.ones_like(self.freshness), self.freshness])
        for table, hits in ((self.corpus.words, self.match.words), (self.corpus.pairs, self.match.pairs)):
            ever, lately = self.uses(table, hits.columns, weights)
            yield from _usage(hits, ever, self.counts)
            yield from _usage(hits, lately, self.total(self.freshness))
            yield from self._ownership(hits, ever, lately)

    def _ownership(self, hits: Hits, ever: Floats, lately: Floats) -> Iterator[Floats]:
        """A term that mostly one group uses, such as the name of its corpus or method, points at that group."""
        share = 1 / (hits.frequencies[:, None] + np.float32(1))
        has_used, habit = np.minimum(ever, 1), np.maximum(ever - 1, 0) / (hits.frequencies[:, None] + np.float32(2))
        for claims in (ever * share, lately * share, habit):
            yield np.log(hits.counts @ claims + 0.02)
            yield np.sqrt(claims.max(axis=0, initial=0))
        ownedness = habit[:, : self.subgraph.pool_size].max(axis=1) * np.sqrt(hits.counts)
        yield np.log(ownedness @ has_used + 0.02)
        yield np.log(ownedness @ np.minimum(lately, 1) + 0.02)
        yield np.log1p((hits.counts - 1) * hits.rarity @ has_used)
        yield np.log1p(np.sqrt(hits.counts) * hits.rarity @ ever / (self.counts + 2))

    def activity(self) -> Iterator[Floats]:
        yield np.log(self.counts)
        for years in (0, 1, 3, 7):
            yield np.log1p(self.total((self.ages <= years).astype(np.float32)))
        latest, earliest = -self.most(-self.ages), self.most(self.ages)
        yield from np.log1p([latest, earliest])
        yield from np.arcsinh([latest - self.era, earliest - self.era])
        for trait in (self.is_first, self.is_last, np.log(self.sizes)):
            yield self.total(trait * self.freshness) / self.total(self.freshness + 1e-6)
        yield self.total(self.corpus.is_profile[self.works].astype(np.float32))

    def request(self) -> Iterator[Floats]:
        """The same for all candidates: how long, how well matched and how topical the task is."""
        match, history = self.match, self.match.history
        closest = [match.channels[channel].highest for channel in ("words", "pairs")]
        era = self.era, self.era_spread
        yield from np.log1p([len(match.words.columns), *era, match.usual_size, *closest, match.shares.max()])
        for years in (0, 2):
            usual = history.shares_by_age[: years + 1].sum() + 1e-6
            yield np.log((history.ages[match.nearest] <= years).mean() / usual + 0.1)

    def edges(self) -> Floats:
        """Joint papers: how many, how strong a tie, how near to this task, and what share of the sender's near work."""
        ties, weights = self.subgraph.ties, np.stack([self.soft[0] * self.freshness, self.sharp[0]])
        joint = self.joint(weights * (self.sizes <= MAX_TIE_AUTHORS)) * (ties.papers > 0)
        edges = np.empty((EDGE_KINDS, self.people, self.people), np.float32)
        edges[0], edges[1], edges[2] = np.log1p(ties.papers), np.log1p(3 * ties.strength), np.log1p(joint[0])
        np.multiply(joint, 3 / (self.total(weights)[:, None] + 0.1), out=edges[3:])
        return edges


def _usage(hits: Hits, uses: Floats, works: Floats) -> Iterator[Floats]:
    """How much of the wording each person has used, and how much more often than chance would have it."""
    yield hits.rarity / (hits.rarity.sum() + 1e-6) @ np.minimum(uses, 1)
    yield np.log1p(hits.rarity**2 @ np.log(uses + 1) / 20)
    surprise = uses * np.exp(hits.rarity)[:, None]
    for prior_works in (2, 20):
        lift = np.log((surprise + prior_works) / (works + prior_works))
        yield lift.sum(axis=0) / np.sqrt(len(lift) + 1)
    yield np.log1p((np.maximum(lift, 0) ** 2).sum(axis=0))
