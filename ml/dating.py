"""Tells from a task's terms when such work was done, and so who was active then."""

import numpy as np

from ml.arrays import Floats, Ints
from ml.compiled import compiled
from ml.retrieval import OLDEST_AGE, Match

PRIOR_WORKS = 12
MOST_WORKS = 0.03
"""The share of the works above which a term is too common to date anything."""


def age_lifts(match: Match) -> Floats:
    """For each age, the log of how much likelier the task's terms are at that age than at any. It is naive Bayes,
    tempered because terms come in groups."""
    history, corpus = match.history, match.history.corpus
    lifts = []
    for table, hits in ((corpus.words, match.words), (corpus.pairs, match.pairs)):
        telling = hits.columns[hits.rarity > -np.log(MOST_WORKS)]
        counts = _by_vintage(table.columns.indptr, table.columns.indices, telling, history.vintages)[:, :-1]
        expected = counts.sum(axis=1, keepdims=True) * history.vintage_shares
        prior = PRIOR_WORKS * history.vintage_shares + 0.5
        lifts.append(np.log((counts + prior) / (expected + prior)))
    return np.asarray(np.concatenate(lifts).sum(axis=0) / np.sqrt(sum(map(len, lifts)) + 4), np.float32)


@compiled
def _by_vintage(offsets: Ints, works: Ints, columns: Ints, vintages: Ints) -> Floats:
    counts = np.zeros((len(columns), OLDEST_AGE + 2), np.float32)
    for term, column in enumerate(columns):
        for work in works[offsets[column] : offsets[column + 1]]:
            counts[term, vintages[np.uint32(work)]] += 1
    return counts
