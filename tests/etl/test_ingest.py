import json

import pytest

from convene.errors import ConveneError, InvalidInputError
from convene.records import Author, Profile, Rejected
from convene.ties import tie_strength
from etl.ingest import DEMO_SOURCE, ingest
from etl.readers import read
from graph.status import counts
from tests.etl.networks import expert_ids, paper, paper_ids, picture, revision, rows, team_of, wipe


@pytest.fixture
def load(database, settings):
    return lambda *items, **options: ingest(database, settings, items, **options)


def test_a_record_becomes_nodes_and_relationships(database, load):
    ada = Author("Ada Byron", "ada", "0000-0002-1825-0097", ["Dept. of Physics, University of Examplia"])
    load(
        paper("p1", ada, "bo", "cy", year=2015, venue="Optics Days", skills=["Laser cooling", "Ion traps"]),
        paper("p2", "bo", ada, year=2020, skills=["laser-cooling"]),
    )

    assert team_of(database, "p2") == ["bo", "ada"]
    assert rows(database, "MATCH (:Paper {id: 'p1'})-[r:REQUIRES]->(x) RETURN r.rank, x.key") == [
        (1, "lasercooling"),
        (2, "iontrap"),
    ]
    assert rows(database, "MATCH (:Expert {id: 'ada'})-[r:HAS_EXPERTISE]->(x) RETURN x.key, r.weight") == [
        ("iontrap", 1),
        ("lasercooling", 2),
    ]
    assert rows(database, "MATCH (p)-[:PUBLISHED_IN]->(v) RETURN p.id, v.name") == [("p1", "Optics Days")]
    assert rows(database, "MATCH (e)-[r:AFFILIATED_WITH]->(o) RETURN e.orcid, o.name, r.lastYear") == [
        (ada.orcid, "University of Examplia", 2020)
    ]
    (tie,) = database.read("MATCH (:Expert {id: 'ada'})-[r:COAUTHORED]-(:Expert {id: 'bo'}) RETURN properties(r)")
    strength = pytest.approx(tie_strength(3, age=5) + tie_strength(2, age=0))
    assert tie[0] == {"papers": 2, "strength": strength, "firstYear": 2015, "lastYear": 2020}


def test_loading_twice_changes_nothing(database, load):
    items = [paper("p1", "ada", Author("Jan Müller"), year=2020), Profile(Author("Bo Li"), ["optics"])]
    load(*items)
    first = picture(database), revision(database)

    assert load(*items).unchanged == 2
    assert (picture(database), revision(database)) == first


def test_an_update_replaces_the_authors_and_takes_a_new_revision_and_digest(database, load):
    load(paper("p1", "ada", "bo"))
    before = revision(database), rows(database, "MATCH (p:Paper) RETURN p.digest")

    assert load(paper("p1", "ada", "cy")).updated == 1
    assert expert_ids(database) == ["ada", "cy"]
    assert revision(database) != before[0]
    assert rows(database, "MATCH (p:Paper) RETURN p.digest") != before[1]


def test_the_summary_accounts_for_every_record(load):
    summary = load(
        paper("p1", "ada", doi="10.1/x"),
        paper("p2", "ada", doi="10.1/x"),
        paper("p3", "bo"),
        paper("p3", "bo"),
        Rejected("a.csv, row 6", "no authors"),
    )

    assert summary.added == 2
    assert summary.duplicates == {"the same DOI": 1, "a repeated record": 1}
    assert summary.rejected == {"no authors": 1}
    assert [example.place for example in summary.examples] == ["a.csv, row 6"]


def test_an_id_used_twice_settles_on_its_last_record(database, load):
    for _ in range(2):
        summary = load(paper("p1", "ada"), paper("p1", "bo"))
        assert summary.duplicates == {"an id that is used again": 1}
        assert expert_ids(database) == ["bo"]


def test_three_thousand_authors_make_no_ties(database, load):
    load(paper("big", *(Author(f"Given{n} Family{n % 700}") for n in range(3000)), skills=["colliders"]))

    totals = counts(database)
    assert (totals["experts"], totals["authorships"], totals["ties"]) == (3000, 3000, 0)


def test_a_capped_author_list_unlinks_nobody(database, load):
    load(paper("openalex:W1", "ada", "bo", "cy"))
    load(paper("openalex:W1", "ada", "bo", year=2020, authors_cut_short=True))

    assert team_of(database, "openalex:W1") == ["ada", "bo", "cy"]


def test_a_roster_adds_people_without_papers(database, load):
    load(Profile(Author("Ada Byron", "ada", orgs=["Examplia College"]), ["Ion traps"], "Builds clocks.", False))

    (expert,) = database.read("MATCH (e:Expert)-[:HAS_EXPERTISE]->(x) RETURN e {.*, area: x.name}")[0]
    assert expert.pop("digest")
    assert (expert["papers"], expert["available"], expert["biography"]) == (0, False, "Builds clocks.")
    assert expert["skills"] == [expert["area"]] == ["Ion traps"]


@pytest.mark.parametrize(("author", "papers"), [("ada", ["p1"]), ("demo-001", ["demo-p001", "p1"])])
def test_real_records_replace_the_demo_unless_they_name_its_people(database, load, author, papers):
    load(paper("demo-p001", "demo-001"), source=DEMO_SOURCE)

    assert load(paper("p1", author)).replaced_demo == (author == "ada")
    assert paper_ids(database) == papers


class TestSnapshots:
    @pytest.fixture
    def snapshot(self, load):
        return lambda *items, source="repository", **options: load(*items, source=source, snapshot=True, **options)

    def test_removes_what_the_source_no_longer_holds_and_all_that_followed_from_it(self, database, snapshot):
        kept = paper("p1", "ada", "bo", skills=["optics"], year=2010)
        snapshot(kept)
        alone = picture(database)
        snapshot(kept, paper("p2", "ada", Author("Cy", "cy", orgs=["Acme"]), skills=["ions"], venue="V", year=2020))

        assert snapshot(kept).removed == 1
        assert picture(database) == alone

    def test_a_person_stays_with_another_source_s_papers(self, database, snapshot):
        snapshot(paper("p1", "ada"), paper("p2", "bo"))
        snapshot(paper("g1", "ada"), source="grants")
        snapshot(paper("p2", "bo"))

        assert rows(database, "MATCH (:Expert {id: 'ada'})-[:AUTHORED]->(p) RETURN p.id") == ["g1"]

    def test_a_read_that_breaks_off_changes_nothing(self, database, settings, snapshot):
        def broken():
            yield paper("p3", "cy")
            raise InvalidInputError("cut short")

        snapshot(paper("p1", "ada"), paper("p2", "bo"))
        with pytest.raises(InvalidInputError):
            ingest(database, settings, broken(), source="repository", snapshot=True)
        assert paper_ids(database) == ["p1", "p2"]

    @pytest.mark.parametrize(("had", "left"), [(2, 0), (40, 20)])
    def test_an_empty_or_much_smaller_one_needs_a_confirmation(self, database, snapshot, had, left):
        papers = [paper(f"p{n}", "ada") for n in range(had)]
        snapshot(*papers)

        with pytest.raises(ConveneError, match="--yes"):
            snapshot(*papers[:left])
        assert len(paper_ids(database)) == had
        assert snapshot(*papers[:left], confirmed=True).removed == had - left

    def test_a_record_that_became_unreadable_is_not_removed(self, database, snapshot):
        snapshot(paper("p1", "ada"), paper("p2", "bo"))

        for _ in range(2):
            assert snapshot(paper("p1", "ada"), Rejected("line 2", "not valid JSON")).kept == 1
        assert paper_ids(database) == ["p1", "p2"]

    def test_a_line_that_was_always_unreadable_does_not_hold_up_removals(self, snapshot):
        fault = Rejected("line 3", "not valid JSON")
        snapshot(paper("p1", "ada"), paper("p2", "bo"), fault)

        assert snapshot(paper("p1", "ada"), fault).removed == 1


def test_every_sample_loads_with_its_expected_counts(database, settings, shared):
    for name, expected in json.loads((shared / "samples/expected.json").read_text()).items():
        wipe(database)
        summary = ingest(database, settings, read(shared / "samples" / name))

        totals = counts(database)
        assert summary.duplicates == {}, name
        assert sum(summary.rejected.values()) == expected["records"] - expected["with_authors"], name
        assert (totals["papers"], totals["authorships"]) == (expected["with_authors"], expected["authorships"]), name
