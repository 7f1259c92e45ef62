import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from convene.works import Work
from ml.corpus import Corpus
from ml.generator import Task
from ml.models.mixture import MIXED_WORKS, RIDGE, Wordings
from ml.retrieval import Retriever


def mixture(titles, task):
    corpus = Corpus.of([Work(str(number), "", title, "", 2020, "", ["a"], []) for number, title in enumerate(titles)])
    return Wordings.of(corpus).mixture(Retriever(corpus).match(Task(task)), np.arange(len(titles)))


def test_works_that_say_the_same_divide_their_credit():
    *crowd, alone, far = mixture(
        [*["flood maps"] * 5, "satellite images", "protein folding"], "flood maps, satellite images"
    )

    assert alone > 3 * max(crowd) > 0
    assert far == 0


def test_rhetoric_earns_nothing():
    plain, florid = mixture(["flood maps", "we propose novel flood maps"], "we propose novel flood maps")

    assert plain == florid > 0


@settings(max_examples=10, deadline=None)
@given(st.data())
def test_it_is_near_the_exact_regression(demo_works, tmp_path_factory, data):
    corpus = Corpus.of(demo_works)
    Wordings.of(corpus).save(folder := tmp_path_factory.mktemp("space") / "wordings")
    wordings, match = Wordings.load(folder), Retriever(corpus).match(Task(data.draw(st.sampled_from(demo_works)).text))
    works, known = match.nearest[:MIXED_WORKS], match.words.columns
    rows = sparse.csr_array((wordings.amounts, wordings.words, wordings.offsets), corpus.words.columns.shape)[works]
    overlaps = rows[:, known] @ (np.sqrt(match.words.counts) * wordings.worth[known])

    exact = np.linalg.solve((rows @ rows.T).toarray() + RIDGE * np.eye(len(works)), overlaps)

    assert np.corrcoef(wordings.mixture(match, works), exact)[0, 1] > 0.95
