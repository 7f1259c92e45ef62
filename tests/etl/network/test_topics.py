from etl.ingest import ingest
from etl.labels import papers_to_label, store_labels
from tests.etl.networks import paper, rows

TOPICS = "MATCH (:Paper {id: 'p1'})-[r:REQUIRES]->(x) RETURN r.rank, x.name"


def topics(database):
    return [name for _, name in rows(database, TOPICS)]


def test_a_phrase_that_other_titles_establish_reaches_an_older_paper_and_leaves_with_them(database, settings):
    ingest(database, settings, [paper("p1", "ada", title="Ion traps", abstract="We rely on sideband laser cooling.")])
    assert topics(database) == ["ion traps"]

    later = [paper(f"q{n}", "bo", title="On Laser Cooling") for n in range(2)]
    ingest(database, settings, later, "later")
    assert topics(database) == ["ion traps", "laser cooling"]

    ingest(database, settings, later[:1], "later", snapshot=True)
    assert topics(database) == ["ion traps"]


def test_labels_replace_key_phrases_until_the_text_changes(database, settings):
    ingest(database, settings, [paper("p1", "ada", title="Ion traps"), paper("p2", "bo")])
    store_labels(database, settings, {"p1": ["Physics", "Quantum optics"], "p2": [], "gone": ["Botany"]}, "a-model")
    assert topics(database) == ["Physics", "Quantum optics"]
    assert papers_to_label(database, "a-model") == []
    assert len(papers_to_label(database, "another")) == 2

    ingest(database, settings, [paper("p1", "ada", "cy", title="Ion traps")])
    assert rows(database, "MATCH (e)-[:HAS_EXPERTISE]->({name: 'Physics'}) RETURN e.id") == ["ada", "cy"]
    assert rows(database, "MATCH (p:Paper {id: 'p1'}) RETURN p.labelledBy") == ["a-model"]

    ingest(database, settings, [paper("p1", "ada", title="Dark matter")])
    assert topics(database) == ["dark matter"]
    assert papers_to_label(database, "a-model") == [("p1", "Dark matter", "")]
