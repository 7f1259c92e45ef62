"""An erased person is in no answer, and in no byte that Convene keeps or writes."""

import time
import zipfile

from grpc import StatusCode
from msgspec.structs import replace

from convene.records import Author
from convene.v1 import admin_pb2 as admin
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK
from tests.commands import serve
from tests.etl.labelling.fake_models import FakeModels
from tests.faults.homes import EXPERTS, INSTITUTE, write_records
from tests.faults.traffic import answered, traffic
from tests.waiting import eventually

# Neo4j packs a short string into six bits a character, where no search would find it, so these are long.
PERSON = Author("Zebedee Aloysius Bartholomew Quillfeather-Featherstonehaugh", "person/" + "zq7xk2" * 10)
TRACES = ["quillfeather", "zq7xk2zq7xk2"]


def contents(path):
    yield path.name.encode() + path.read_bytes()
    if path.suffix != ".jar" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())


def files_with_traces(folder):
    needles = [trace.encode(encoding) for trace in TRACES for encoding in ("utf-8", "utf-16-le", "utf-32-le")]
    return {
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if path.is_file() and any(needle in data for data in map(bytes.lower, contents(path)) for needle in needles)
    }


def names_them(answer):
    return any(trace in str(answer).lower() for trace in TRACES)


def join(home, folder):
    """Gives the person the papers that fit the task best, and returns the file that says so."""
    papers = [replace(paper, id=f"more-{paper.id}", authors=[PERSON, *paper.authors]) for paper in INSTITUTE[:6]]
    papers.append(replace(papers[0], id="alone", abstract=TASK, authors=[PERSON]))
    home.run("ingest", file := write_records(folder / "more.jsonl", papers), "--source=more")
    return file


def export(home, folder):
    folder.mkdir()
    (tasks := folder / "tasks.jsonl").write_text(f'{{"id": "t", "task": "{TASK}"}}')
    home.run("batch", tasks, "--out", folder / "answers.jsonl")
    home.run("db", "backup", folder / "backup.zip")
    return files_with_traces(folder)


def test_nothing_is_left_and_nothing_brings_them_back(institute, trained, tmp_path):
    home = institute
    join(home, tmp_path)
    home.run("person", "edit", PERSON.id, "--biography", f"{PERSON.name} studies floods.")
    with FakeModels() as endpoint:
        home.run("label", "--model=labeller", f"--url={endpoint.url}/v1", "--yes")
    first_save = next(number for number, step in enumerate(trained.steps) if "os.rename checkpoints/" in step)
    home.run_doomed(["train", "--quick", "--force"], first_save + 1, "convene")
    assert any((home.folder / "checkpoints").rglob("*"))

    questions = {
        "experts": lambda client: client.find_experts(EXPERTS),
        "team": lambda client: client.form_team(pb.FormTeamRequest(task=TASK)),
        "co-author": lambda client: client.get_expert(pb.GetExpertRequest(id=INSTITUTE[0].authors[0].id)),
        "name": lambda client: client.find_people(pb.FindPeopleRequest(query=PERSON.name)),
        "everyone": lambda client: list(client.list_experts()),
    }
    with serve(home.settings, tmp_path / "server.log", "--workers=2") as server:
        assert all(names_them(ask(server.client)) for ask in questions.values())
        assert export(home, tmp_path / "before") == {"answers.jsonl", "backup.zip"}
        assert any("neostore.transaction" in path for path in files_with_traces(home.folder))

        with traffic(server.grpc, questions, clients=3, pause=0.2) as outcomes:
            server.client.forget_person(admin.ForgetPersonRequest(id=PERSON.id))
            erased = time.monotonic()
            eventually(lambda: len(answered(outcomes, since=erased)) > 15)
        assert {outcome.status for outcome in outcomes} <= {StatusCode.OK, StatusCode.UNAVAILABLE}
        assert not any(names_them(outcome.answer) for outcome in answered(outcomes, since=erased))
        assert files_with_traces(home.folder) == set()

        home.run("refresh")
        assert export(home, tmp_path / "after") == set()
        assert not any(names_them(ask(server.client)) for ask in questions.values())
    assert files_with_traces(home.folder) == set()
    assert not names_them(server.log.read_text())


def test_a_killed_erasure_is_finished_by_the_next(thorough, home, trained, tmp_path, request):
    command = ["person", "forget", PERSON.id, "--yes"]
    for step in ["CommunityEntryPoint", "AdminTool", "index/"][: request.config.getoption("--kill-points")]:
        home.empty()
        home.run("db", "restore", trained.backup)
        join(home, tmp_path)
        assert home.run_doomed(command, step)[0].returncode < 0

        again = home.run(*command, check=False)
        assert not again.returncode or "no expert" in again.stderr.lower(), again.stderr
        assert files_with_traces(home.folder) == set()
