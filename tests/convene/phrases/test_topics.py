import pytest

from convene.phrases import phrase_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Multi-Modal Learning", "multimodal learning"),
        ("data sets", "Dataset"),
        ("parallel corpora", "parallel corpus"),
        ("ontologies", "ontology"),
        ("visualisation", "Visualizations"),
        ("topic modelling", "topic modeling"),
        ("behavioural economics", "behavioral economics"),
        ("Bézier curves", "bezier curve"),
        ("R&D", "R and D"),
        ("Alzheimer's disease", "Alzheimer disease"),
        ("GPUs", "GPU"),
        ("Gaussian processes", "Gaussian process"),
    ],
)
def test_spellings_of_one_topic_meet(a, b):
    assert phrase_key(a) == phrase_key(b)


def test_different_topics_do_not():
    topics = ["C", "C++", "C#", "AIDS", "aid", "news", "new", "机器翻译", "机器学习", "hepatitis A", "hepatitis B"]

    assert len(set(map(phrase_key, topics))) == len(topics)
