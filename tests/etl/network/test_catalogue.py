import json
from dataclasses import replace

import pytest

from convene.records import Author, Profile
from etl import corrections, sources
from etl.ingest import ingest
from etl.network.model import Edit
from etl.readers import json_values
from tests.etl.networks import paper, picture, rows, team_of, wipe


def line(id, author):
    return json.dumps({"id": id, "title": "Ion traps", "authors": [{"id": author}]}) + "\n"


@pytest.fixture
def snapshot(database, settings, tmp_path):
    def load(*lines):
        (path := tmp_path / "records.jsonl").write_text("".join(lines))
        return sources.add(database, settings, "s", sources.Source([sources.Files(str(path))], snapshot=True))

    return load


def test_a_refresh_parses_only_the_first_line_and_those_that_are_new(database, snapshot, monkeypatch):
    lines = [line(f"p{number}", "ada") for number in range(5)]
    snapshot(*lines)
    parsed, parse = [], json_values.values_in_line
    monkeypatch.setattr(json_values, "values_in_line", lambda *given: parsed.append(given[1]) or parse(*given))

    summary = snapshot(*lines[:3], line("p3", "bo"))

    assert parsed == [1, 4]
    assert (summary.unchanged, summary.updated, summary.removed) == (3, 1, 1)
    assert team_of(database, "p3") == ["bo"]


def test_the_last_of_a_repeated_id_stands_whichever_line_is_known(database, snapshot):
    first, by_ada, by_bo = line("p0", "cy"), line("p1", "ada"), line("p1", "bo")
    for lines, author in [([by_ada], "ada"), ([by_bo, by_ada], "ada"), ([by_ada, by_bo], "bo"), ([by_ada], "ada")]:
        summary = snapshot(first, *lines)
        assert team_of(database, "p1") == [author]
        assert sum(summary.duplicates.values()) == len(lines) - 1


def test_two_homes_can_take_turns_to_change_one_graph(database, settings, tmp_path):
    papers = [paper(f"p{number}", "ada", "bo", year=2020 + number % 2, skills=["optics"]) for number in range(4)]
    for home, record in zip([settings, replace(settings, home=tmp_path)] * 2, papers, strict=True):
        ingest(database, home, [record])
    in_turns = picture(database)

    wipe(database)
    ingest(database, settings, papers)
    assert picture(database) == in_turns


def test_a_stated_skill_comes_and_goes_beside_the_papers_that_need_it(database, settings):
    def weights():
        return rows(database, "MATCH ()-[has:HAS_EXPERTISE]->(area) RETURN area.key, has.weight")

    ingest(database, settings, [paper("p1", "ada", skills=["peat"])])
    ingest(database, settings, [Profile(Author("Ada", "ada"), ["peat"])], "staff")
    assert weights() == [("peat", 4)]
    sources.drop(database, settings, "staff")
    assert weights() == [("peat", 1)]
    corrections.edit(database, settings, "ada", Edit(skills=["peat", "moss"]))
    assert weights() == [("moss", 3), ("peat", 4)]
    corrections.edit(database, settings, "ada", Edit(), reset=True)
    assert weights() == [("peat", 1)]


def test_a_person_who_is_merged_with_a_co_author_counts_their_paper_once(database, settings):
    ingest(database, settings, [paper("p1", "ada", "bo", "cy", skills=["peat"])])
    corrections.merge(database, settings, "ada", ["bo"])

    query = "MATCH ()<-[has:HAS_EXPERTISE]-(e {id: 'ada'})-[tie:COAUTHORED]-() RETURN e.papers, has.weight, tie.papers"
    assert rows(database, query) == [(1, 1, 1)]
