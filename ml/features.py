"""A candidate subgraph as numbers. Serving and training share this code, and see only the visible history."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from convene.ties import MAX_TIE_AUTHORS
from ml.arrays import Floats, spans
from ml.lexicon import Hits
from ml.ranker import Subgraph

EDGE_KINDS = 4


class Features(NamedTuple):
    nodes: Floats
    """Candidates by features."""
    edges: Floats
    """Kinds by candidates by candidates."""


def features_of(subgraph: Subgraph) -> Features:
    careers = _Careers(subgraph)
    columns = [*careers.nearness(), *careers.vocabulary(), *careers.activity(), *careers.request()]
    for proposal in subgraph.proposals.values():
        chances = proposal.probabilities[subgraph.experts]
        columns += [np.log(chances + 1e-4), np.sqrt(chances)]
    nodes = np.empty((len(columns), len(subgraph.experts)), np.float32)
    for row, column in zip(nodes, columns, strict=True):
        row[:] = column
    return Features(nodes.T, careers.edges())


class _Careers:
    """One entry for each work of each candidate, grouped by candidate."""

    def __init__(self, subgraph: Subgraph) -> None:
        self.subgraph, self.match = subgraph, subgraph.match
        history = self.match.history
        self.corpus = history.corpus
        authored = self.corpus.members.columns
        cells, owners = spans(authored.indptr, subgraph.experts)
        seen = history.visible[authored.indices[cells]]
        self.works, self.owners, places = authored.indices[cells[seen]], owners[seen], authored.data[cells[seen]]
        self.offsets = np.searchsorted(self.owners, np.arange(len(subgraph.experts) + 1))
        self.counts = np.diff(self.offsets).astype(np.float32)
        self.ages, self.sizes = history.ages[self.works], self.corpus.team_sizes[self.works].astype(np.float32)
        self.is_first, self.is_last = places == 1, (places == self.sizes) & (places > 1)
        self.relevance = self.match.relevance[self.works]
        self.freshness = np.exp2(-self.ages / 2)

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.offsets[:-1], axis=-1)

    def most(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.offsets[:-1], axis=-1)

    def log_total(self, values: Floats) -> Floats:
        return np.asarray(np.log(self.total(values) + 0.01))

    def by_work(self, values: Floats) -> "sparse.csr_array[np.float32]":
        shape = len(self.counts), len(self.corpus)
        return sparse.csr_array((values.astype(np.float32), self.works, self.offsets.astype(np.int32)), shape=shape)

    @cached_property
    def era(self) -> tuple[float, float]:
        """The mean and spread of the nearest works' ages: when such tasks were done."""
        weights = np.exp(self.match.relevance[self.match.nearest[:50]])
        ages = self.match.history.ages[self.match.nearest[:50]]
        mean = float(np.average(ages, weights=weights))
        return mean, float(np.sqrt(np.average((ages - mean) ** 2, weights=weights)))

    def nearness(self) -> Iterator[Floats]:
        """How near a candidate's works are to the task, by each channel and then in more detail by all together."""
        scores = np.stack([self.relevance, *(scaled[self.works] for scaled in self.match.scaled.values())])
        soft, sharp = np.exp(1.5 * scores), np.exp(3 * scores)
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
        for channel in ("words", "pairs"):
            yield np.sqrt(self.most(self.match.channels[channel][self.works]))
        venues = self.corpus.venues
        favoured = venues.totals(self.match.nearest, self.match.shares) / (venues.frequencies + 20) * len(self.corpus)
        yield np.log(self.total(np.asarray(venues.rows @ favoured)[self.works]) / self.counts + 0.1)

    def vocabulary(self) -> Iterator[Floats]:
        """How much of the task's wording a candidate has used, across all of their works."""
        everything, lately = self.by_work(np.ones(len(self.works))), self.by_work(self.freshness)
        for hits in (self.match.words, self.match.pairs):
            yield from self._usage(hits, everything.T.tocsr(), self.counts)
            yield from self._usage(hits, lately.T.tocsr(), self.total(self.freshness))

    def _usage(self, hits: Hits, authors: "sparse.csr_array[np.float32]", counts: Floats) -> Iterator[Floats]:
        uses = (hits.presence.T @ authors).toarray()
        weights = hits.rarity / (hits.rarity.sum() + 1e-6)
        by_chance = np.exp(-hits.rarity)[:, None]
        yield weights @ uses.clip(max=1)
        yield np.log1p(hits.rarity**2 @ np.log1p(uses) / 20)
        for prior_works in (2, 20):
            lift = np.log((uses / by_chance + prior_works) / (counts + prior_works))
            yield lift.sum(axis=0) / np.sqrt(len(lift) + 1)
        yield np.log1p((lift.clip(min=0) ** 2).sum(axis=0))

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
        closest = [float(match.channels[channel][match.nearest].max()) for channel in ("words", "pairs")]
        yield from np.log1p([len(match.words.columns), *self.era, match.usual_size, *closest, match.shares.max()])
        for years in (0, 2):
            is_recent = ((history.ages <= years) & history.visible).astype(np.float32)
            usual = is_recent.sum() / history.visible.sum() + 1e-6
            yield np.log(is_recent[match.nearest].mean() / usual + 0.1)
            for hits in (match.words, match.pairs):
                lifts = (is_recent @ hits.presence / usual + 3) / (np.diff(hits.presence.indptr) + 3)
                yield np.log(lifts).sum() / (len(lifts) + 5) * 5

    def edges(self) -> Floats:
        """Joint papers: how many, how strong a tie, and how near to this task, softly and sharply."""
        ties = self.subgraph.ties
        is_tie = self.sizes <= MAX_TIE_AUTHORS
        joint = self.by_work(is_tie * np.float32(1)).T.tocsr()
        soft = self.by_work(np.exp(1.5 * self.relevance) * self.freshness) @ joint
        sharp = self.by_work(np.exp(3 * self.relevance) / self.sizes) @ joint
        edges = np.stack([ties.papers, 3 * ties.strength, soft.toarray(), sharp.toarray()]) * (ties.papers > 0)
        return np.asarray(np.log1p(edges), np.float32)
