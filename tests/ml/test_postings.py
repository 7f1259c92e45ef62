import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ml import lexicon
from ml.arrays import best
from ml.overlap import overlaps
from ml.postings import are_among, column_sums, holding_all, united
from ml.table import Table

WORKS = 60
sets = st.sets(st.integers(0, WORKS - 1))
TERMS = np.array([3, 2**63 + 1, 2**63 + 2, 2**64 - 1], np.uint64)


def listed(works):
    return np.array(sorted(works), np.int32)


def random_table(seed):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 5, (WORKS, len(TERMS))) * (random.random((WORKS, len(TERMS))) < [0.1, 0.5, 0.9, 1])
    counts[0] = 1
    works, columns = (np.repeat(axis, counts[counts > 0]) for axis in np.nonzero(counts))
    return Table.of_terms(WORKS, works, TERMS[columns]), counts


@given(st.integers(0, 1000), st.lists(st.integers(0, 3), min_size=1, max_size=4), st.integers(1, 3))
def test_the_works_that_hold_all_terms(seed, columns, least):
    table, counts = random_table(seed)
    scarcest = counts[:, columns].min(axis=1)
    works, found = holding_all(table, TERMS[columns], least)
    assert works.tolist() == np.flatnonzero(scarcest >= least).tolist()
    assert found.tolist() == scarcest[works].tolist()
    assert not len(holding_all(table, np.append(TERMS[columns], np.uint64(4)))[0])


@given(st.integers(0, 1000), sets)
def test_column_sums_equal_a_product(seed, works):
    (table, counts), works = random_table(seed), listed(works)
    weights = (1 + works).astype(np.float32)
    expected = weights @ (counts[works] > 0)
    assert column_sums(table, np.array([2, -1, 0]), works, weights).tolist() == [expected[2], 0, expected[0]]


@given(st.integers(0, 1000), st.integers(0, 6000), st.integers(0, 40))
def test_the_best_are_the_head_of_a_stable_sort(seed, length, count):
    random = np.random.default_rng(seed)
    scores = random.integers(-2, random.choice([2, 50, 5000]), length) * (random.random(length) < random.random() ** 3)
    ranked = np.argsort(-scores, kind="stable")[:count]
    assert best(scores, count).tolist() == ranked[scores[ranked] > 0].tolist()


def test_threads_score_as_one_does(monkeypatch):
    random, works = np.random.default_rng(0), 3 * lexicon.TILE + 5
    table = Table.of_terms(works, random.integers(works, size=works), random.choice(TERMS, works))
    alone = lexicon.Lexicon(table).hits(TERMS[1:])
    monkeypatch.setattr(lexicon, "CELLS_WORTH_A_THREAD", 1)
    monkeypatch.setattr(lexicon, "CORES", 5)
    together = lexicon.Lexicon(table).hits(TERMS[1:])

    assert np.array_equal(alone.cosine > 0, table.columns[:, 1:].sum(axis=1) > 0)
    np.testing.assert_allclose([together.bm25, together.cosine], [alone.bm25, alone.cosine], rtol=1e-6)


@given(sets, sets)
def test_a_union_keeps_the_first_values(first, second):
    works, values = united(listed(first), np.ones(len(first), np.float32), listed(second), 0.5)
    assert works.tolist() == sorted(first | second)
    assert values.tolist() == [1 if work in first else 0.5 for work in works]


@given(st.lists(sets, min_size=1), sets)
def test_membership_of_several_lists_at_once(lists, others):
    works = np.concatenate(list(map(listed, lists)))
    assert are_among(works, listed(others)).tolist() == [work in others for work in works]


@given(st.lists(sets))
def test_overlaps_equal_intersections(lists):
    assert overlaps(list(map(list, lists))).tolist() == [[len(one & other) for other in lists] for one in lists]
