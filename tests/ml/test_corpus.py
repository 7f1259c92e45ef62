from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from convene.works import Work
from ml.corpus import TABLES, Corpus
from ml.terms import terms_of

words = st.lists(st.sampled_from(["graph", "graphs", "neural", "the", "parsing", ",", "Müller"]), max_size=6).map(
    " ".join
)
names = st.lists(st.sampled_from("abcd"), unique=True, max_size=3)
versions = st.lists(
    st.tuples(st.sampled_from("pqrs"), words, st.none() | st.integers(2000, 2003), names, names), max_size=8
)


def content(corpus):
    tables = [getattr(corpus, name) for name in TABLES]
    arrays = [array for t in tables for array in (t.labels, t.columns.indptr, t.columns.indices, t.columns.data)]
    return corpus.ids, corpus.digests, [(array.dtype, array.tolist()) for array in (corpus.years, *arrays)]


@given(versions, versions, st.sets(st.sampled_from("pqrs")))
def test_an_updated_index_equals_a_fresh_one(tmp_path_factory, first, later, removed):
    old, new = (
        {id: Work(id, text, text, "", year, "", *lists) for id, text, year, *lists in v} for v in (first, later)
    )
    final = sorted(({id: work for id, work in old.items() if id not in removed} | new).values())
    with mock.patch("ml.corpus.WORKS_AT_ONCE", 2):
        updated = Corpus.of([]).updated([], old.values()).updated(removed | new.keys(), new.values())
    updated.save(folder := tmp_path_factory.mktemp("index"))
    assert content(Corpus.load(folder)) == content(Corpus.of(final))


def test_spellings_of_a_phrase_give_the_same_terms():
    (_, plain), _ = terms_of(["text summarization by naive models"])
    (_, varied), _ = terms_of(["Text-Summarisation with NAÏVE model"])
    assert np.array_equal(plain, varied)


def test_chinese_phrases_are_found_inside_a_sentence():
    (_, (_, phrase)), (_, (_, sentence)) = terms_of(["机器翻译"]), terms_of(["本文研究神经机器翻译的质量。"])
    assert len(phrase) == 3
    assert np.isin(phrase, sentence).all()
