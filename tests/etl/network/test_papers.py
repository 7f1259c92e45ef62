import pytest

from convene.records import Author
from etl.ingest import ingest
from etl.readers import read
from graph.status import counts
from tests.etl.networks import paper, paper_ids, rows

TITLE = "Cooling ions with light"


@pytest.fixture
def load(database, settings):
    return lambda source, *items, **options: ingest(database, settings, items, source, **options)


def test_one_doi_is_one_paper_with_the_best_of_both(database, load):
    short = Author("J. Müller", "scopus:1", orgs=["Univ. of Examplia"])
    load("a", paper("scopus:9", short, title=TITLE.upper(), doi="10.1/x", year=2020))
    load("b", paper("wos:7", Author("Jan Müller"), title=TITLE, doi="10.1/x", abstract="We cool."))

    query = (
        "MATCH (o)<-[:AFFILIATED_WITH]-(e)-[:AUTHORED]->(p) RETURN p.title, p.abstract, p.year, e.id, e.name, o.name"
    )
    assert rows(database, query) == [(TITLE, "We cool.", 2020, "scopus:1", "Jan Müller", "Univ. of Examplia")]


@pytest.mark.parametrize(
    ("change", "papers"),
    [
        ({}, 1),
        ({"title": "COOLING IONS, WITH LIGHT."}, 1),
        ({"year": None}, 1),
        ({"year": 2021}, 2),
        ({"doi": "10.1/other"}, 2),
        ({"author": "Ola Nordmann"}, 2),
    ],
)
def test_without_a_shared_doi_the_title_year_and_authors_decide(database, load, change, papers):
    load("a", paper("p1", Author("Jan Müller"), title=TITLE, year=2020, doi="10.1/x"))
    second = {"title": TITLE, "year": 2020, "author": "J. Mueller"} | change
    load("b", paper("q1", Author(second.pop("author")), **second))

    assert len(paper_ids(database)) == papers


def test_two_ids_in_one_list_are_two_papers(database, load):
    load("a", paper("p1", "ada", title="Foreword", year=2020), paper("p2", "ada", title="Foreword", year=2020))

    assert paper_ids(database) == ["p1", "p2"]


def test_two_sources_may_use_one_id_for_different_work(database, load):
    load("grants", paper("1", "ada", title="A grant"))
    load("papers", paper("1", "bo", title="A paper"))

    assert rows(database, "MATCH (p:Paper) RETURN p.id, p.title") == [("1", "A grant"), ("1@papers", "A paper")]


def test_a_paper_stays_while_any_source_holds_it(database, load):
    for source in "ab":
        load(source, paper(f"{source}1", "ada", doi="10.1/x"), paper(f"{source}2", "bo"))
    load("a", paper("a2", "bo"), snapshot=True)

    assert paper_ids(database) == ["a2", "b1", "b2"]


@pytest.mark.parametrize("sources", [("files", "repository"), ("repository", "files")])
def test_the_later_version_stands_between_a_named_source_and_loose_files(database, load, sources):
    for source, title in zip(sources, ("Old", "New"), strict=True):
        summary = load(source, paper("p1", "ada", title=title))

    assert summary.added == 0
    assert rows(database, "MATCH (p:Paper) RETURN p.title") == ["New"]


def test_two_managers_exports_of_one_library_are_one_network(database, settings, shared):
    ingest(database, settings, read(shared / "samples/zotero.ris"))
    alone = counts(database)
    ingest(database, settings, read(shared / "samples/endnote.ris"))

    both = counts(database)
    assert [both[what] for what in ("papers", "experts", "authorships")] == [10, alone["experts"], 33]
