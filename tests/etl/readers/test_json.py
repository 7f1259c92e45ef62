import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from convene.errors import InvalidInputError
from convene.records import Author
from etl.readers import json_values

RECORDS = [
    {"id": f"p{number}", "title": f'Peat [{number}] "{{" \\', "authors": [{"id": "A 1", "name": "Jan Müller"}]}
    for number in range(5)
]
LINES = [json.dumps(record) for record in RECORDS]


def test_a_native_record(load):
    [record] = load(
        '{"id": 7, "title": "Peat &amp; <i>bogs</i>", "year": "2021", "doi": "https://doi.org/10.1234/ABC",'
        ' "skills": ["soil", " soil", ""], "authors": [{"id": 0, "name": "M&uuml;ller, Jan", "org": "Examplia",'
        ' "orcid": "https://orcid.org/0000-0002-1825-0097"}]}'
    )
    assert (record.id, record.title, record.year, record.doi) == ("7", "Peat & bogs", 2021, "10.1234/abc")
    assert record.skills == ["soil"]
    assert record.authors == [Author("Jan Müller", "0", "0000-0002-1825-0097", ["Examplia"], "Müller")]


def test_empty_ids_join_nobody(load):
    authors = [{"id": id, "name": f"Ann Lee{n}"} for n, id in enumerate(["", None, "null", "A9999999999"])]
    [record] = load(json.dumps({"title": "Peat", "authors": authors}))
    assert [one.id for one in record.authors] == [""] * 4


def test_a_record_without_an_id_keeps_the_one_it_gets(load):
    record = {"title": "Peat", "authors": ["Ann Lee"]}
    first, other = load(json.dumps([record, record | {"title": "Bogs"}]))
    assert first.id == load(json.dumps(record | {"abstract": "Added later."}))[0].id != other.id


def test_teams_and_rosters(load):
    team, person = load('{"members": ["p1", 2], "skills": ["carry"]}\n{"name": "Ann Lee", "expertise": ["a, b"]}\n')
    assert [one.id for one in team.authors] == ["p1", "2"]
    assert (person.person.name, person.skills) == ("Ann Lee", ["a, b"])


def test_bad_lines_are_rejected_while_the_rest_load(load):
    bad = {
        '{"id": "p1", "title": "Cut': "not valid JSON",
        '{"title": ["Peat"], "authors": []}': "a field has the wrong type",
        '{"title": "Peat"}': "no authors",
        '{"authors": ["Ann Lee"]}': "no title, abstract or skills",
        "[" * 100_000: "nested too deeply",
        "17": "not a JSON object",
    }
    *rejected, good = load("\n".join([*bad, LINES[0]]))
    assert [one.cause for one in rejected] == list(bad.values())
    assert rejected[2].place.endswith("export, line 3")
    assert good.id == "p0"


def test_text_is_storable(load):
    [record] = load(r'{"title": "a\u0000b\ud800\nc", "year": NaN, "authors": ["Ann\u200b Lee"]}')
    assert (record.title, record.year, record.authors[0].name) == ("ab c", None, "Ann Lee")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"meta": {}, "results": RECORDS}, indent=1),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        "[\n" + "\n,".join(LINES) + "\n]",
        "// Exported\n[\n" + ",\n".join(LINES) + ",\n]\n",
        "\ufeff" + "\r\n\r\n".join(LINES),
    ],
)
@pytest.mark.parametrize("chunk", [1, 1000])
def test_every_layout_gives_the_same(load, monkeypatch, text, chunk):
    monkeypatch.setattr(json_values, "_CHUNK_CHARACTERS", chunk)
    assert load(text) == load("\n".join(LINES))


def test_an_array_cut_anywhere_is_refused(load):
    text = json.dumps(RECORDS[:2], indent=1)
    for end in range(len(text)):
        with pytest.raises(InvalidInputError):
            load(text[:end])


def test_aminer_v14(load):
    paper = {
        "id": "53e9",
        "title": 'Why "year": NumberInt(3) is odd',
        "n_citation": 0,
        "venue": {"raw": "KI"},
        "fos": [{"name": "Logic", "w": 0.2}, {"name": "Parsing", "w": 0.6}],
        "indexed_abstract": {"IndexLength": 3, "InvertedIndex": {"a": [0, 2], "b": [1]}},
        "authors": [{"id": "", "name": "Ann Lee", "org": ""}, {"id": "5f", "name": "Bo Ray", "org": "Examplia"}],
    }
    [record] = load(f"[\n{json.dumps(paper)},\n]")
    assert (record.id, record.title, record.abstract, record.venue) == ("aminer:53e9", paper["title"], "a b a", "KI")
    assert record.skills == ["Parsing", "Logic"]
    assert record.authors == [Author("Ann Lee"), Author("Bo Ray", "aminer:5f", orgs=["Examplia"])]


KEYS = st.sampled_from(
    "id _id title name authors members skills year venue fos org orcid authorships author topics n_citation".split()  # noqa: SIM905
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.dictionaries(KEYS, VALUES, min_size=1), min_size=1, max_size=3))
def test_each_object_is_read_or_rejected(load, objects):
    assert len(load("\n".join(map(json.dumps, objects)))) == len(objects)
