"""Finds where a long text turns from one field to another."""

import re

import numpy as np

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
    known, places = np.unique(columns, return_inverse=True)
    rarity = np.log((works + 1) / words.frequencies[known])
    whole = np.bincount(places) * rarity

    def cohesion(cut: int) -> float:
        before = np.bincount(places[owners < cut], minlength=len(known)) * rarity
        return float(before @ (whole - before) / np.linalg.norm(before) / np.linalg.norm(whole - before))

    least, passed = max(LEAST_SHARE * len(owners), LEAST_TERMS), np.cumsum(np.bincount(owners))
    cuts = (1 + np.flatnonzero((passed >= least) & (len(owners) - passed >= least))).tolist()
    if not cuts or cohesion(cut := min(cuts, key=cohesion)) >= LEAST_COHESION:
        return [text]
    return [strand for part in (sentences[:cut], sentences[cut:]) for strand in strands(" ".join(part), words, works)]
