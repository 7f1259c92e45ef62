import pytest

from convene.errors import InvalidInputError, NotFoundError
from convene.records import Author, Profile
from etl import corrections
from etl.ingest import ingest
from etl.network.model import Edit
from graph.people import file_of, likely_duplicates
from tests.etl.networks import everything_stored, expert_ids, paper, paper_ids, rows, team_of

ORCID = "0000-0002-1825-0097"
INGRID, TOMASZ = Author("Ingrid Halvorsen"), Author("Tomasz Wrobel")


@pytest.fixture
def refresh(database, settings):
    return lambda *items: ingest(database, settings, items, "repository", snapshot=True)


@pytest.fixture
def correct(database, settings):
    return lambda action, *arguments, **options: action(database, settings, *arguments, **options)


def test_an_edit_outlasts_a_refresh_that_would_change_a_made_up_id(database, refresh, correct):
    recent = paper("p1", INGRID, TOMASZ, year=2020)
    refresh(recent)
    id = team_of(database, "p1")[0]
    correct(corrections.edit, id, Edit(available=False, skills=["Glaciers"]))
    correct(corrections.edit, id, Edit(orgs=["Polar Institute"]))
    refresh(recent, paper("p0", INGRID, TOMASZ, year=2010))

    found = file_of(database, id)
    assert (found["available"], found["skills"], found["organizations"]) == (False, ["Glaciers"], ["Polar Institute"])
    assert len(found["papers"]) == 2

    correct(corrections.edit, id, Edit(), reset=True)
    assert file_of(database, id)["available"]
    assert rows(database, "MATCH (n) WHERE n:Organization OR n.name = 'Glaciers' RETURN n.name") == []


def test_an_edit_overrides_a_roster(database, refresh, correct):
    refresh(Profile(Author("Ada Byron", "ada"), ["optics"], "Old."))
    correct(corrections.edit, "ada", Edit(name="Ada King", biography="", skills=[""]))
    refresh(Profile(Author("Ada Byron", "ada"), ["optics"], "Newer."))

    assert rows(database, "MATCH (e:Expert) RETURN e.name, e.biography, e.skills, e.digest") == [
        ("Ada King", None, None, None)
    ]


def test_a_merge_also_takes_later_papers_and_can_be_undone(database, refresh, correct):
    papers = [paper("p1", "ada", "cy"), paper("p2", "bo", "cy"), paper("p3", "ada", "bo")]
    refresh(*papers)
    correct(corrections.merge, "ada", ["bo"])
    refresh(*papers, paper("p4", "bo"))

    assert expert_ids(database) == ["ada", "cy"]
    assert (team_of(database, "p3"), team_of(database, "p4")) == (["ada"], ["ada"])
    assert rows(database, "MATCH (a)-[r:COAUTHORED]->(b) RETURN a.id, b.id, r.papers") == [("ada", "cy", 2)]

    correct(corrections.keep_apart, "ada", "bo")
    assert team_of(database, "p3") == ["ada", "bo"]


def test_namesakes_without_ids_can_be_merged(database, refresh, correct):
    papers = [paper("p1", Author("Wei Wang"), INGRID), paper("p2", Author("Wei Wang"), TOMASZ)]
    refresh(*papers)
    (pair,) = likely_duplicates(database, 10)
    correct(corrections.merge, pair["first"]["id"], [pair["second"]["id"]])
    refresh(papers[0], paper("p2", TOMASZ, Author("W. Wang"), year=2001))

    assert team_of(database, "p1")[0] == team_of(database, "p2")[1] == pair["first"]["id"]
    assert likely_duplicates(database, 10) == []


def test_a_split_outlasts_a_refresh_and_raises_no_doubt(database, refresh, correct):
    refresh(paper("p1", "ada"), paper("p2", "ada"))
    other = correct(corrections.split, "ada", ["p2"])
    refresh(paper("p1", "ada"), paper("p2", "bo", "ada", year=2020), paper("p3", "ada"))

    assert [team_of(database, id) for id in ("p1", "p2", "p3")] == [["ada"], ["bo", other], ["ada"]]
    assert likely_duplicates(database, 10) == []


def test_wrong_arguments_name_the_cause(refresh, correct):
    refresh(paper("p1", "ada"), paper("p2", "bo"))

    with pytest.raises(NotFoundError, match=r"Did you mean ada \(Ada Adason\)"):
        correct(corrections.forget, "Ada Adason")
    with pytest.raises(NotFoundError, match="not an author of 'p2'"):
        correct(corrections.split, "ada", ["p2"])
    with pytest.raises(InvalidInputError, match="one person"):
        correct(corrections.split, "ada", ["p1"])
    with pytest.raises(InvalidInputError, match="not an ORCID"):
        correct(corrections.edit, "ada", Edit(orcid="12"))
    for too_long in (Edit(name="a" * 20_000), Edit(skills=["optics"] * 100_000)):
        with pytest.raises(InvalidInputError, match="Shorten"):
            correct(corrections.edit, "ada", too_long)
    with pytest.raises(InvalidInputError, match="An id can have"):
        correct(corrections.split, "ada", ["p1"], "a" * 9000)


@pytest.mark.parametrize("id", ["staff-zeb", "openalex:A77", ""])
def test_an_erased_person_is_nowhere_and_no_refresh_brings_them_back(database, refresh, correct, id):
    zebedee = Author("Zebedee Quillfeather", id, ORCID if id else "", ["Quillworks"])
    items = [paper("p1", zebedee, "ada"), paper("p2", zebedee), Profile(zebedee, ["quills"], "Zebedee sharpens.")]
    refresh(*items)
    expert = team_of(database, "p1")[0]
    correct(corrections.edit, expert, Edit(biography="Quillfeather was here."))
    correct(corrections.forget, expert)

    for later in ([], [paper("p1", zebedee, "ada", year=2020), paper("p3", Author("Z. Quillfeather"), "ada")]):
        refresh(*items, *later)
        stored = everything_stored(database).lower()
        assert [trace for trace in ("zebedee", "quill", expert.lower(), ORCID) if trace in stored] == []
        assert expert_ids(database) == ["ada"]
    assert paper_ids(database) == ["p1", "p3"]


def test_erasing_a_person_spares_their_namesakes(database, refresh, correct):
    papers = [paper("p1", Author("Wei Wang"), INGRID), paper("p2", Author("Wei Wang"), TOMASZ)]
    refresh(*papers)
    correct(corrections.forget, team_of(database, "p1")[0])
    refresh(
        *papers,
        paper("p3", Author("Wei Wang"), INGRID),
        paper("p4", Author("Wei Wang"), TOMASZ),
        paper("p5", Author("Wei Wang", "staff-1"), INGRID),
    )

    assert rows(database, "MATCH (:Expert {name: 'Wei Wang'})-[:AUTHORED]->(p) RETURN p.id") == ["p2", "p4", "p5"]
