from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convene.phrases import phrase_key
from etl.keyphrases import MAX_TOPICS, Finder, code_of


def topics(title, abstract="", other_titles=()):
    finder = Finder()
    titles = Counter(code for codes in finder.evidence([title, *other_titles]) for code in codes)
    (found,) = finder.topics([(title, abstract)], titles)
    return list(found.topics.values())


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("A Novel Approach to Dependency Parsing", ["dependency parsing"]),
        ("TOWARDS AN EFFICIENT MACHINE TRANSLATION SYSTEM", ["machine translation"]),
        ("Improving BERT Embeddings for Chinese Poetry", ["BERT embeddings", "Chinese poetry"]),
        ("Land use and crop yield: a case study", ["land use", "crop yield"]),
        ("Early diagnosis of Alzheimer\u2019s disease", ["early diagnosis", "Alzheimer's disease"]),
        ("Some new results", []),
    ],
)
def test_a_title_alone_gives_its_subject(title, expected):
    assert topics(title) == expected


def test_other_titles_tell_where_a_phrase_begins():
    others = ["Word Embeddings for Poets", "On word-embedding"] * 3

    assert topics("Learning Sparse Word Embeddings", other_titles=others) == ["word embeddings"]


def test_an_abstract_adds_established_phrases_and_not_its_own_wording():
    abstract = "Our careful sifting beats conditional random fields."

    assert topics("Tagging tweets", abstract, ["Conditional Random Fields"] * 5) == [
        "conditional random fields",
        "tagging tweets",
    ]


WORDS = st.sampled_from(["ion", "Traps", "of", "approach", "system", "optical", ",", "laser-cooling", "λ字"])
TEXTS = st.text() | st.lists(WORDS).map(" ".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=4))
def test_topics_are_few_can_be_named_in_a_request_and_do_not_depend_on_the_batch(papers):
    titles = {code_of("iontrap"): 30, code_of("lasercoolingion"): 2}

    for paper, found in zip(papers, Finder().topics(papers, titles), strict=True):
        assert list(Finder().topics([paper], titles)) == [found]
        assert len(found.topics) <= MAX_TOPICS
        assert set(map(code_of, found.topics)) <= set(memoryview(found.terms).cast("i"))
        assert all(key == phrase_key(spelling) for key, spelling in found.topics.items())
