from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convene.phrases import phrase_key
from etl.keyphrases import MAX_TOPICS, Text, evidence, tier


def topics(title, abstract="", other_titles=()):
    titles = Counter(key for each in (title, *other_titles) for key in evidence(each))
    tiers = {key: tier(count) for key, count in titles.items() if tier(count)}
    return list(Text(title, abstract).topics(tiers).values())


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


@given(st.text(), st.text())
def test_any_text_gives_a_few_topics_that_a_request_can_name(title, abstract):
    text = Text(title, abstract)
    found = text.topics({})

    assert len(found) <= MAX_TOPICS
    assert found.keys() <= text.terms()
    assert all(key and key == phrase_key(spelling) for key, spelling in found.items())
