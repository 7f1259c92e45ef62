"""Finds where a long text turns from one field to another."""

import re

import numpy as np

from ml.arrays import Floats, Ints
from ml.table import Table
from ml.terms import terms_of

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
LEAST_SHARE = 0.3
LEAST_TERMS = 20
LEAST_COHESION = 0.07
"""The cosine between two parts of one abstract is seldom lower, and between two abstracts seldom higher."""


def strands(text: str, words: Table, works: int) -> list[str]:
    """The text, cut between sentences wherever its two sides have next to no telling word in common."""
    sentences = SENTENCE_END.split(text)
    (owners, terms), _ = terms_of(sentences)
    columns = words.find(terms)
    owners, columns = owners[columns >= 0], columns[columns >= 0]
    least, passed = max(LEAST_SHARE * len(owners), LEAST_TERMS), np.cumsum(np.bincount(owners))
    cuts = 1 + np.flatnonzero((passed >= least) & (len(owners) - passed >= least))
    if not len(cuts):
        return [text]
    cohesion = _cohesion(columns, np.log((works + 1) / words.frequencies[columns]), passed[cuts - 1])
    if cohesion.min() >= LEAST_COHESION:
        return [text]
    cut = cuts[cohesion.argmin()]
    return [strand for part in (sentences[:cut], sentences[cut:]) for strand in strands(" ".join(part), words, works)]


def _cohesion(terms: Ints, rarity: Floats, cuts: Ints) -> Floats:
    """For each cut, the cosine between the terms before it and those after, from running sums."""
    order = np.argsort(terms, kind="stable")
    first, end = (np.searchsorted(terms[order], terms, side) for side in ("left", "right"))
    earlier = np.argsort(order) - first
    own, with_whole = np.cumsum(rarity**2 * [2 * earlier + 1, end - first], axis=1)
    before, shared = own[cuts - 1], with_whole[cuts - 1]
    return np.asarray((shared - before) / np.sqrt(before * (own[-1] - 2 * shared + before)))
