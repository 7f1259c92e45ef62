"""The simple systems that any model must beat."""

from collections.abc import Callable

import numpy as np

from ml.arrays import Floats, best
from ml.corpus import Corpus
from ml.evaluation.metrics import Answer
from ml.generator import Task
from ml.retrieval import Retriever

REFERENCE = "BM25 voting"
System = Callable[[Task], Answer]


def answer_from(scores: Floats, corpus: Corpus) -> Answer:
    """The team is as many of the best as a team usually has."""
    experts = list(corpus.members.labels[best(scores, 100)])
    return Answer(experts, experts[: max(round(corpus.team_sizes.mean()), 2)])


def simple_baselines(corpus: Corpus, seed: int) -> dict[str, System]:
    random, retriever, members = np.random.default_rng(seed), Retriever(corpus), corpus.members

    def bm25_voting(task: Task) -> Answer:
        """The nearest 200 works vote for their members, and the team is that of the nearest."""
        scores = retriever.match(task).words.bm25
        works = best(scores, 200)
        if not len(works):
            return Answer([], [])
        votes = members.totals(works, (scores[works] / scores[works[0]]) ** 8)
        return answer_from(votes, corpus)._replace(team=list(members.labels[members.in_row(works[0])]))

    return {
        "random": lambda _: answer_from(random.random(len(members.labels)), corpus),
        "popularity": lambda _: answer_from(members.frequencies.astype(float), corpus),
        REFERENCE: bm25_voting,
    }
