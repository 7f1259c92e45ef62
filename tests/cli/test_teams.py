import csv
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from cli import sheets
from convene.errors import InvalidInputError
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK, records
from etl.ingest import ingest
from graph.database import connect

GUIDE = (Path(__file__).parents[2] / "docs" / "teams.md").read_text()


@pytest.fixture(scope="module")
def institute(fresh_settings):
    settings = fresh_settings()
    with connect(settings) as database:
        ingest(database, settings, records())
    return settings


def rows_of(workbook):
    return CalamineWorkbook.from_path(workbook).get_sheet_by_name("Panels", load_merged_cells=False).to_python()


def test_the_guide_runs_as_written(institute, tmp_path):
    variables = {f"CONVENE_{name.upper()}": str(value or "") for name, value in vars(institute).items()}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.S))
    run = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert all(shown in run.stderr for shown in re.findall(r"```text\n(.*?)```", GUIDE, re.S))
    assert "Breaks: at most 1 member from one organization" in run.stdout
    _, *seats = rows_of(tmp_path / "panels.xlsx")
    assert [seat[0] for seat in seats] == ["A-1"] * 3 + ["A-2"] * 3 + ["A-3"] * 3
    assert ["A-3", "demo-100"] in [seat[:2] for seat in seats]


def test_an_impasse_fails_and_still_prints_its_json(institute, run_convene):
    run = run_convene(institute, "team", TASK, "--size", "2", "--min-senior", "3", "--json", check=False)
    assert run.returncode == 1
    assert {each["field"] for each in json.loads(run.stdout)["impasse"]["clash"]} == {"max_size", "min_senior"}


def test_applicants_are_read_from_every_column_however_they_are_separated(tmp_path):
    path = tmp_path / "call.csv"
    path.write_text(
        "Spring call\n\nRef;Project Title;PI;Co-Is;Applicant 2;Seats\n"
        '7;Floods;"Lee, Ann";Bo Ray, Cy Fox and Di Orr;0000-0002-1825-0097;4\n'
    )
    (proposal,) = sheets.read_proposals(path, {})
    assert (proposal.id, proposal.task, proposal.size) == ("7", "Floods", 4)
    assert sorted(proposal.applicants) == ["0000-0002-1825-0097", "Ann Lee", "Bo Ray", "Cy Fox", "Di Orr"]


def test_text_never_becomes_a_formula(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "{=1}", "https://example.org"]
    response = pb.AssignPanelsResponse(panels=[{"proposal": text, "members": [{"name": text}]} for text in texts])
    sheets.write_panels(response, tmp_path / "out.csv")
    sheets.write_panels(response, tmp_path / "out.xlsx")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["reviewer"] for row in csv.DictReader(file)] == [f"'{text}" for text in texts[:5]] + texts[5:]
    assert not re.search(rb"<f[ >]|hyperlink", zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml"))
    assert [row[0] for row in rows_of(tmp_path / "out.xlsx")[1:]] == texts


def test_the_output_never_replaces_an_input(tmp_path):
    (path := tmp_path / "call.csv").touch()
    with pytest.raises(InvalidInputError, match="one of the inputs"):
        sheets.check_destination(path, [path])
