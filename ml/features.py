"""A candidate subgraph as numbers. Serving and training share this code, and see only the visible history."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from convene.ties import MAX_TIE_AUTHORS
from ml.arrays import Floats, places
from ml.careers import Careers
from ml.dating import age_lifts
from ml.models.vectors import Vectors
from ml.ranker import Subgraph
from ml.retrieval import OLDEST_AGE

EDGE_KINDS = 4
NAMES = {}


class Features(NamedTuple):
    nodes: Floats
    """Candidates by features."""
    edges: Floats
    """Kinds by candidates by candidates."""


def features_of(subgraph: Subgraph, vectors: Vectors) -> Features:
    c = _Candidates(subgraph, vectors)
    columns = []
    for f in (
        c.nearness,
        c.vocabulary,
        c.activity,
        c.request,
        c.proposals,
        c.dating,
        c.lead,
        c.dated_terms,
        c.owning,
        c.centroid,
        c.ridge,
        c.circle,
    ):
        start = len(columns)
        columns += f()
        NAMES[f.__name__] = list(range(start, len(columns)))
    nodes = np.empty((len(columns), len(subgraph.experts)), np.float32)
    for row, column in zip(nodes, columns, strict=True):
        row[:] = column
    return Features(nodes.T, c.edges())


class _Candidates(Careers):
    def __init__(self, subgraph: Subgraph, vectors: Vectors) -> None:
        self.subgraph, self.match, self.vectors = subgraph, (match := subgraph.match), vectors
        super().__init__(match.history, subgraph.experts)
        self.corpus = match.history.corpus
        scaled = [channel.scaled(self.works) for channel in match.channels.values()]
        self.relevance = np.mean(scaled, axis=0)
        self.scores = np.stack([self.relevance, *scaled])
        self.soft = np.exp(1.5 * self.scores)
        self.sharp = self.soft**2
        self.freshness = np.exp2(-self.ages / 2)
        weights = np.exp(match.relevance(match.nearest[:50]))
        ages = match.history.ages[match.nearest[:50]]
        mean = float(np.average(ages, weights=weights))
        self.era = mean, float(np.sqrt(np.average((ages - mean) ** 2, weights=weights)))
        self.lifts = age_lifts(match)
        p = np.exp(3 * (self.lifts - self.lifts.max())) * match.history.vintage_shares
        self.when = p / p.sum()
        span = np.arange(OLDEST_AGE + 1)
        self.timely = (np.exp2(-np.abs(span[:, None] - span) / 1.5) @ self.when).astype(np.float32)[
            match.history.vintages[self.works]
        ]
        self.W = np.stack(
            [np.ones_like(self.ages), self.freshness, self.is_first * np.exp2(-self.ages / 6), self.timely]
        )
        self.U = [
            (hits, self.uses(table, hits.columns, self.W))
            for table, hits in ((self.corpus.words, match.words), (self.corpus.pairs, match.pairs))
        ]

    def proposals(self):
        for proposal in self.subgraph.proposals.values():
            chances = proposal.probabilities.at(self.subgraph.experts)
            yield from (np.log(chances + 1e-4), np.sqrt(chances))

    def nearness(self) -> Iterator[Floats]:
        """How near a candidate's works are to the task, by each channel and then in more detail by all together."""
        scores, soft, sharp = self.scores, self.soft, self.sharp
        yield from self.most(scores)
        yield from self.most(scores - 0.15 * self.ages)
        yield from self.total(scores) / self.counts
        yield from self.total(scores * self.freshness) / self.total(self.freshness + 1e-6)
        yield from self.log_total(soft * self.freshness)
        yield from self.log_total(sharp / np.sqrt(self.sizes))
        in_era = np.exp(-np.abs(self.ages - self.era[0]) / (1 + self.era[1] / 2))
        for weight in (1, self.is_first, self.is_last, self.is_first * self.freshness, 1 / self.sizes, in_era):
            yield self.log_total(soft[0] * weight)
            yield self.log_total(sharp[0] * weight)
        attention = sharp[0] / self.total(sharp[0])[self.owners]
        for trait in (np.log1p(self.ages), np.log(self.sizes), self.is_first, self.is_last, attention):
            yield self.total(attention * trait)
        for hits in (self.match.words, self.match.pairs):
            yield np.sqrt(self.most(hits.cosine[self.works]))
        venues = self.corpus.venues
        favoured = venues.totals(self.match.nearest, self.match.shares) / (venues.frequencies + 20) * len(self.corpus)
        starts = venues.rows.indptr[self.works]
        liking = np.append(favoured, 0)[np.append(venues.rows.indices, -1)[starts]] * (
            venues.rows.indptr[self.works + 1] > starts
        )
        yield np.log(self.total(liking) / self.counts + 0.1)

    def _usage(self, kind):
        counts = self.total(self.W[kind])
        for hits, uses in self.U:
            uses = uses[kind]
            yield hits.rarity / (hits.rarity.sum() + 1e-6) @ uses.clip(max=1)
            yield np.log1p(hits.rarity**2 @ np.log1p(uses) / 20)
            surprise = uses * np.exp(hits.rarity)[:, None]
            for prior_works in (2, 20):
                lift = np.log((surprise + prior_works) / (counts + prior_works))
                yield lift.sum(axis=0) / np.sqrt(len(lift) + 1)
            yield np.log1p((lift.clip(min=0) ** 2).sum(axis=0))

    def vocabulary(self) -> Iterator[Floats]:
        """How much of the task's wording a candidate has used, across all of their works."""
        yield from self._usage(0)
        yield from self._usage(1)

    def lead(self):
        yield from self._usage(2)

    def dated_terms(self):
        yield from self._usage(3)

    def owning(self):
        for hits, uses in self.U:
            u = uses[0]
            df = (len(self.corpus) * np.exp(-hits.rarity))[:, None]
            share = u / (df + 1)
            habit = (u - 1).clip(min=0) / (df + 2)
            top = habit[:, : self.subgraph.pool_size].max(axis=1)
            for x in (share, habit):
                yield np.log(hits.counts @ x + 0.02)
                yield np.sqrt(x.max(axis=0, initial=0))
            yield np.log((top * np.sqrt(hits.counts)) @ u.clip(max=1) + 0.02)
            yield np.log1p(((hits.counts - 1) * hits.rarity) @ u.clip(max=1))
            yield np.log1p((np.sqrt(hits.counts) * hits.rarity) @ (u / (self.counts + 2)))

    def dating(self):
        v = self.match.history.vintages[self.works]
        span = np.arange(OLDEST_AGE + 1)
        yield self.log_total(self.timely)
        yield self.most(self.timely)
        yield self.log_total(self.when[v])
        for x in (self.soft[0], self.sharp[0], self.soft[-1]):
            yield self.log_total(x * self.timely)
        yield np.cumsum(self.when)[self.most(v)]
        yield np.cumsum(self.when[::-1])[::-1][-self.most(-v.astype(int))]
        yield from (*self.lifts[:3], self.when[0], self.when[:2].sum(), np.log1p(self.when @ span))

    def centroid(self):
        for weights in (np.exp2(-self.ages / 4), self.soft[0]):
            sums = self.vectors.sums(self, weights)
            lengths = np.linalg.norm(sums, axis=1) + 1e-6
            yield sums @ self.match.vector / lengths
            yield lengths / (self.total(weights) + 1e-6)

    def ridge(self):
        works = np.sort(self.match.nearest[:150])
        v = self.vectors[works]
        alpha = np.linalg.solve(v @ v.T + np.eye(len(v), dtype=np.float32), v @ self.match.vector)
        a = np.append(alpha, 0)[places(works, self.works)] * 10
        yield from (self.total(a), self.total(a.clip(min=0)), self.most(a), self.total(a * self.freshness))

    def circle(self):
        fresh = self.freshness
        yield self.log_total(fresh * (self.sizes - 1))
        for years in (0, 2):
            recent = self.ages <= years
            yield np.log1p(self.total(recent * self.is_first))
            yield np.log1p(self.total(recent * self.is_last))
            yield self.log_total(recent * self.soft[0])
            yield self.most(np.where(recent, self.relevance, -2))
        yield np.log1p(-self.most(-np.where(self.is_first, self.ages, 20)))
        yield np.log1p(self.total(np.append(True, np.ones(len(self.ages) - 1, bool)) / self.sizes))

    def activity(self) -> Iterator[Floats]:
        yield np.log(self.counts)
        for years in (0, 1, 3, 7):
            yield np.log1p(self.total((self.ages <= years).astype(np.float32)))
        latest, earliest = -self.most(-self.ages), self.most(self.ages)
        yield from np.log1p([latest, earliest])
        yield from np.arcsinh([latest - self.era[0], earliest - self.era[0]])
        for trait in (self.is_first, self.is_last, np.log(self.sizes)):
            yield self.total(trait * self.freshness) / self.total(self.freshness + 1e-6)
        yield self.total(self.corpus.is_profile[self.works].astype(np.float32))

    def request(self) -> Iterator[Floats]:
        """The same for all candidates: how long, how well matched and how topical the task is."""
        match, history = self.match, self.match.history
        closest = [match.channels[channel].highest for channel in ("words", "pairs")]
        yield from np.log1p([len(match.words.columns), *self.era, match.usual_size, *closest, match.shares.max()])
        for years in (0, 2):
            usual = history.vintage_shares[: years + 1].sum() + 1e-6
            yield np.log((history.ages[match.nearest] <= years).mean() / usual + 0.1)

    def edges(self) -> Floats:
        """Joint papers: how many, how strong a tie, and how near to this task, softly and sharply."""
        ties = self.subgraph.ties
        weights = np.stack([self.soft[0] * self.freshness, self.sharp[0] / self.sizes]) * (
            self.sizes <= MAX_TIE_AUTHORS
        )
        edges = np.stack([ties.papers, 3 * ties.strength, *self.joint(weights)]) * (ties.papers > 0)
        return np.asarray(np.log1p(edges), np.float32)
