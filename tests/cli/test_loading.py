"""`ingest`, `refresh`, `drop`, `status` and `person`, as a user runs them."""

import json
import subprocess

from etl import runs
from tests.commands import CONVENE, environment
from tests.etl.fake_openalex import BUDGET_SPENT, FakeOpenAlex, work
from tests.etl.networks import expert_ids, paper_ids
from tests.waiting import eventually

PROJECTS = "Ref,Name of scheme,Who\ng1,Peat restoration,Ingrid Halvorsen; Tomasz Wrobel\ng2,Ion traps,Ada Byron\n"
COLUMNS = ["--column", "id=Ref", "--column", "title=Name of scheme", "--column", "authors=Who"]


def line(id, *authors):
    return json.dumps({"id": id, "title": "Ion traps", "authors": [{"id": a, "name": a.title()} for a in authors]})


def test_a_bad_record_is_reported_with_its_line_while_the_rest_load(convene, database, tmp_path):
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join([line("p1", "ada", "bo"), "{oops", line("p2", "ada"), ""]))

    said = convene("ingest", path).stdout
    assert "2 added, 1 skipped" in said
    assert "records.jsonl, line 2" in said
    assert "2 papers, 2 experts and 3 authorships" in said
    assert "--source" in convene("ingest", path, "--snapshot", check=False).stderr


def test_refresh_rereads_each_source_as_it_was_given_and_logs_a_failure(convene, database, tmp_path):
    (tmp_path / "projects.csv").write_text(PROJECTS)
    convene("ingest", "projects.csv", "--source", "projects", "--snapshot", *COLUMNS, cwd=tmp_path)
    with FakeOpenAlex([work(1), work(2)]) as openalex:
        env = {"CONVENE_OPENALEX_URL": openalex.url}
        convene("ingest", "--institution", "University of Examplia", "--snapshot", env=env)

        (tmp_path / "projects.csv").write_text(PROJECTS.replace("g2,Ion traps", "g3,Atomic clocks"))
        openalex.answer = lambda request: BUDGET_SPENT
        failed = convene("refresh", env=env, check=False)

    assert failed.returncode == 1
    assert "'openalex-I1' was not refreshed" in failed.stderr
    assert paper_ids(database) == ["g1", "g3", "openalex:W1", "openalex:W2"]

    convene("drop", "openalex-I1", "--yes")
    status = json.loads(convene("status", "--json").stdout)
    assert (status["papers"], status["experts"], status["authorships"]) == (2, 3, 3)
    assert [(source["name"], source["records"]) for source in status["sources"]] == [("projects", 2)]
    refreshes = [(run["source"], bool(run["error"])) for run in status["runs"] if run["command"] == "refresh"]
    assert refreshes == [("projects", False), ("openalex-I1", True)]


def test_people_are_corrected_and_erased_from_the_home(convene, database, settings, tmp_path):
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join([line("p1", "ada", "zebedee"), line("p2", "bo"), ""]))
    convene("ingest", path)

    convene("person", "edit", "bo", "--unavailable", "--skill", "Optics")
    merged = json.loads(convene("person", "merge", "ada", "bo", "--json").stdout)
    assert (merged["available"], merged["skills"], len(merged["papers"])) == (False, ["Optics"], 2)

    assert "--yes" in convene("person", "forget", "zebedee", check=False).stderr
    convene("person", "forget", "zebedee", "--yes")
    assert expert_ids(database) == ["ada"]
    assert [file for file in settings.home.rglob("*") if file.is_file() and b"zebedee" in file.read_bytes()] == []


def test_a_scheduled_refresh_outlives_a_failure(convene, database, settings, tmp_path):
    (path := tmp_path / "records.jsonl").write_text(line("p1", "ada"))
    convene("ingest", path, "--source", "s", "--snapshot")
    path.unlink()
    with subprocess.Popen([CONVENE, "refresh", "--every", "1s"], env=environment(settings)) as schedule:
        try:
            eventually(lambda: runs.history(settings)[-1].error)
            path.write_text(line("p2", "bo"))
            eventually(lambda: paper_ids(database) == ["p2"])
        finally:
            schedule.terminate()
