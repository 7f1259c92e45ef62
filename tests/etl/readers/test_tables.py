import csv
import datetime
import io

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from convene.errors import InvalidInputError
from convene.records import Author, Profile, Record
from etl.readers.tables import Layout, read_table

ROWS = [
    ["id", "title", "year", "skills", "authors"],
    ["1", 'Peat, "bogs"; fens', "2021", "soil; carbon", "Jan Müller; Ann Lee"],
    ["2", "Rivers", "2023", "hydrology", "Bo Ray"],
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"strings_to_numbers": True, "default_date_format": "d/m/yy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows, 2):
                sheet.write_row(number, 1, row)
    return buffer.getvalue()


def test_a_clean_table(load):
    record = load(as_csv(ROWS))[0]
    assert (record.id, record.title, record.year, record.skills) == ("1", ROWS[1][1], 2021, ["soil", "carbon"])
    assert record.authors == [Author("Jan Müller"), Author("Ann Lee")]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS, delimiter=";"),
        as_csv(ROWS, delimiter="\t", lineterminator="\r"),
        "\ufeffsep=;\n" + as_csv(ROWS, delimiter=";", quoting=csv.QUOTE_ALL),
        as_csv([["Our projects, 2023"], [], ROWS[0], ROWS[1], [""] * 5, ROWS[0], ROWS[2], ["Total", "2"]]),
        as_csv([[" Project ID", "PROJECT_TITLE", "Start year", "Keywords", "Members (names)"], *ROWS[1:]]),
        as_csv([row[::-1] for row in ROWS]),
        as_workbook(Notes=[["Read me"]], Work=[["Our projects"], *ROWS]),
        as_workbook(Work=[*ROWS[:2], ["2", "Rivers", datetime.date(2023, 5, 1), "hydrology", "Bo Ray"]]),
    ],
    ids=range(8),
)
def test_as_people_save_it(load, content):
    assert load(content) == load(as_csv(ROWS))


def test_mapped_columns(load):
    text = "Titel,Leute\nTorf,Ann Lee\n"
    with pytest.raises(InvalidInputError, match="--column"):
        load(text)
    assert load(text, title="titel", authors="Leute")[0].title == "Torf"
    with pytest.raises(InvalidInputError, match="authors=Personen"):
        load(text, title="Titel", authors="Personen")
    with pytest.raises(InvalidInputError, match="no field 'people'"):
        load(text, people="Leute")


def test_columns_that_run_in_step_with_the_authors(load):
    good, bad = load(
        "title,authors,author ids,orgs\nPeat,Ann Lee; Bo Ray,a1; a2,; Examplia\nFens,Ann Lee; Bo Ray,a1,\n"
    )
    assert good.authors == [Author("Ann Lee", "a1"), Author("Bo Ray", "a2", orgs=["Examplia"])]
    assert bad.cause == "the authors and their ids differ in number"


def test_a_row_for_each_member_and_a_lead(load):
    first, second = load("id,title,lead,member\n1,Peat,Cy Dunn,Ann Lee\n1,Peat,Cy Dunn,Bo Ray\n2,Fens,,Bo Ray\n")
    assert [one.name for one in first.authors] == ["Cy Dunn", "Ann Lee", "Bo Ray"]
    assert second.authors == [Author("Bo Ray")]


def test_broken_rows(load):
    shifted, stray = load('id;title;authors\n1;Peat;Ann Lee;Bo Ray\n2;"Deep" peat;Ann Lee\n')
    assert (shifted.cause, stray.title) == ("more cells than the header has", "Deep peat")
    with pytest.raises(InvalidInputError, match="line 2 is never closed"):
        load('id,title,authors\n1,"Peat,Ann Lee\n2,"Fens",Bo Ray\n')
    with pytest.raises(InvalidInputError, match="cut short"):
        load("id,title,authors\n1,Peat,Ann Lee\n2,Fe")


def test_a_roster(load):
    ann, bo, cy, unclear = load(
        "Title,First name,Surname,Team,Institution,Expertise,Bio,Available\n"
        'Dr,Ann,van Lee,Soil,Examplia,"peat, bogs",Digs.,No\n,Bo,Ray,,,,,50%\n,Cy,Dunn,,,,,\n,Di,Fox,,,,,maybe\n'
    )
    assert isinstance(ann, Profile)
    assert ann.person == Author("Ann van Lee", orgs=["Examplia"], family="van Lee")
    assert (ann.skills, ann.biography) == (["peat", "bogs"], "Digs.")
    assert (ann.available, bo.available, cy.available) == (False, True, None)
    assert unclear.cause == "availability is neither yes nor no"


def test_a_workbook_of_work_and_people(load):
    items = load(as_workbook(Work=ROWS, People=[["Name", "Skills"], ["Ann Lee", "soil"]]))
    assert list(map(type, items)) == [Record, Record, Profile]


def test_the_ptf_papers_data(load):
    rows = [["id", "input", "team"], ["53e9", "Queries: Logic, Parsing. Context: We parse.", "['5a', '5b']"]]
    [record] = load(as_csv(rows))
    assert (record.id, record.skills, record.abstract) == ("aminer:53e9", ["Logic", "Parsing"], "We parse.")
    assert [one.id for one in record.authors] == ["aminer:5a", "aminer:5b"]
    released = '{"id": "53e9", "team": ["5a", "5b"], "expertise": ["Logic", "Parsing"], "input": "", '
    assert load(released + '"task_description": "We parse."}') == [record]


def test_the_rag_papers_data(load):
    first, second = load("graph mining\t17 23\nneural nets, vision\tauthor_5\n")
    assert (first.skills, [one.id for one in first.authors]) == (["graph", "mining"], ["17", "23"])
    assert second.skills == ["neural nets", "vision"]
    with pytest.raises(InvalidInputError, match="no known format"):
        load("Titel\tLeute\nTorf\tAnn Lee\n")


def test_older_scopus(load):
    [record] = load(
        "Authors,Author(s) ID,Title,Affiliations,Authors with affiliations,Link,EID\n"
        '"van Lee A.B., Ray B., Jr.",1;2;,Peat,"Examplia, X; Sample, Y",'
        '"van Lee, A.B., Examplia, X, Sample, Y; Ray, B., Jr., Sample, Y",?eid=2-s2.0-7,Scopus,2-s2.0-7\n'
    )
    assert record.id == "scopus:2-s2.0-7"
    assert record.authors == [
        Author("A.B. van Lee", "scopus:1", orgs=["Examplia, X", "Sample, Y"], family="van Lee"),
        Author("B. Ray Jr.", "scopus:2", orgs=["Sample, Y"], family="Ray"),
    ]


def test_web_of_science_tab_delimited(load):
    [record] = load('PT\tAU\tTI\tID\tUT\nJ\tLee, A; Ray, B\t"Peat, an open quote\tSOIL\tWOS:01\t\n')
    assert (record.id, record.title, record.skills) == ("wos:01", '"Peat, an open quote', ["soil"])


def test_openalex_csv(load):
    [record] = load(
        "id,title,authorships.author.id,authorships.author.display_name\n"
        "https://openalex.org/W1,Peat,https://openalex.org/A1|None,Ann Lee|Bo Ray\n"
    )
    assert (record.id, record.authors) == ("openalex:W1", [Author("Ann Lee", "openalex:A1"), Author("Bo Ray")])


CELLS = st.text(' ,;|\t\n"ab', max_size=8).map("x{}x".format)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(",;\t|"))
def test_any_cells_come_back(tmp_path, rows, separator):
    path = tmp_path / "table.csv"
    path.write_text(as_csv([("Call", "Summary"), *rows], delimiter=separator), newline="")
    layout = Layout({"call": (), "text": ("summary",)}, [{"text"}])
    assert [(row.cells["call"], row.cells["text"]) for row in read_table(path, layout)] == rows
