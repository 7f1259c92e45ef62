import json

import pytest

from convene.records import Author, Profile
from etl.ingest import ingest
from etl.readers import read
from tests.etl.networks import expert_ids, paper, rows, team_of

ORCID = "0000-0002-1825-0097"
DOUBTS = "MATCH (a)-[:MAYBE_SAME_AS]->(b) RETURN a.id, b.id"
COLLEAGUES = [Author("Ingrid Halvorsen"), Author("Tomasz Wrobel")]


@pytest.fixture
def load(database, settings):
    return lambda *items: ingest(database, settings, items)


@pytest.fixture
def load_lines(database, settings, tmp_path):
    def load(*teams):
        lines = (json.dumps({"id": f"p{n}", "title": f"Title {n}", "authors": team}) for n, team in enumerate(teams))
        (tmp_path / "records.jsonl").write_text("\n".join(lines))
        ingest(database, settings, read(tmp_path / "records.jsonl"))

    return load


def test_a_short_and_a_full_name_with_the_same_co_authors_are_one_person(database, load):
    load(paper("p1", Author("J. Müller"), *COLLEAGUES))
    load(paper("p2", Author("Jan Müller"), *COLLEAGUES))

    assert rows(database, "MATCH (e:Expert) WHERE e.name ENDS WITH 'Müller' RETURN e.name, e.papers") == [
        ("Jan Müller", 2)
    ]


def test_common_namesakes_with_nothing_in_common_are_two_and_listed_for_review(database, load):
    load(paper("p1", Author("Wei Wang"), COLLEAGUES[0]), paper("p2", Author("Wei Wang"), COLLEAGUES[1]))

    wangs = tuple(sorted(team_of(database, id)[0] for id in ("p1", "p2")))
    assert rows(database, DOUBTS) == [wangs]


@pytest.mark.parametrize("ids", [{"id": ("a1", "a2")}, {"orcid": (ORCID, "0000-0001-5109-3700")}])
def test_a_name_never_overrides_an_id(database, load, ids):
    ((field, values),) = ids.items()
    load(*(paper(value, Author("Jan Müller", **{field: value}), *COLLEAGUES) for value in values))

    assert len(expert_ids(database)) == 4


def test_a_name_with_and_without_an_orcid_is_a_likely_duplicate(database, load):
    load(paper("p1", Author("Jan Müller", "a1", ORCID)))
    load(paper("p2", Author("Jan Müller", "a2")))

    assert rows(database, DOUBTS) == [("a1", "a2")]


def test_an_orcid_joins_the_ids_of_two_sources(database, load):
    load(paper("p1", Author("Jana Müller", "scopus:1", ORCID)))
    load(paper("p2", Author("Jana Weber", "openalex:A1", ORCID)))

    assert expert_ids(database) == ["openalex:A1"]


def test_a_roster_s_person_gets_their_papers_and_keeps_the_roster_s_id(database, load):
    load(paper("p1", *COLLEAGUES))
    load(Profile(Author("Ingrid Halvorsen", "staff-7"), ["glaciers"]))

    assert team_of(database, "p1")[0] == "staff-7"


def test_authors_without_an_id_are_not_one_person(database, load_lines):
    ids = ["", "", None, None]
    load_lines(
        *([{"id": id, "name": name}] for id, name in zip(ids, ["Al Ek", "Bo Om", "Cy Ur", "Di Ax"], strict=True))
    )

    assert len(expert_ids(database)) == 4


def test_an_escaped_name_is_the_plain_one(database, load_lines):
    spellings = ["Jan Müller", "Jan M&uuml;ller", 'Jan M{\\"u}ller']
    load_lines(*([{"name": name}, {"name": "Ingrid Halvorsen"}] for name in spellings))

    assert rows(database, "MATCH (e:Expert) RETURN e.name, e.papers") == [("Ingrid Halvorsen", 3), ("Jan Müller", 3)]


def test_affiliations_meet_at_the_institution_and_placeholders_nowhere(database, load):
    orgs = [
        "Univ. of Examplia",
        "Dept. of Physics, University of Examplia",
        *["Independent Researcher", "None", ""] * 2,
    ]
    load(*(paper(f"p{n}", Author(f"Person {n}", f"a{n}", orgs=[org])) for n, org in enumerate(orgs)))

    assert rows(database, "MATCH (a)-[:AFFILIATED_WITH]->()<-[:AFFILIATED_WITH]-(b) RETURN a.id, b.id") == [
        ("a0", "a1"),
        ("a1", "a0"),
    ]
