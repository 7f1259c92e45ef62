"""After `kill -9` of a command or of Neo4j, readers see nothing by halves, and the same command finishes the job."""

import random
import signal

import pytest
from msgspec.structs import replace

from etl import sources
from etl.demo import records
from graph.database import connect
from server.library import sync
from tests.etl.labelling.fake_models import FakeModels
from tests.faults.doomed import java_processes
from tests.faults.homes import INSTITUTE, write_records

SMALL, LARGE = 120, 12_000
"""Numbers of papers. The larger takes the bulk importer for a first load, and the journal for a refresh."""


@pytest.fixture(scope="module")
def points(request):
    """Chooses where to kill: first among the steps with one of these words, and then anywhere."""

    def choose(steps, *words):
        numbers = random.Random(len(steps)).sample(range(len(steps)), len(steps))
        first = next(number for number in numbers if any(word in steps[number] for word in words))
        return list(dict.fromkeys([first, *numbers]))[: request.config.getoption("--kill-points")]

    return choose


@pytest.fixture(params=[SMALL, LARGE])
def papers(request):
    if request.param == LARGE:
        request.getfixturevalue("thorough")
    copies = (
        replace(record, id=f"{record.id}-{copy}", authors=[replace(a, id=f"{a.id}-{copy}") for a in record.authors])
        for copy in range(100)
        for record in records()
    )
    return [record for record, _ in zip(copies, range(request.param), strict=False)]


def load(home, file):
    home.empty()
    with connect(home.settings) as database:
        sources.add(database, home.settings, "ours", sources.Source([sources.Files(str(file))], snapshot=True))
        sync(database, home.settings)


def kill(home, command, steps, step, victim):
    print(f"Killing {victim} at step {step}: {steps[step]}")
    result, taken = home.run_doomed(command, step, victim)
    assert len(taken) > step, "the command ended before it could be killed"
    if victim == "convene":
        assert result.returncode == -signal.SIGKILL
    elif result.returncode:
        assert "Neo4j" in result.stderr.splitlines()[-1], result.stderr


def check_kills(home, points, prepare, command, **victims):
    """`victims` has a word from the step at which each is killed first."""
    prepare()
    old = home.papers()
    _, steps = home.run_doomed(command)
    new, expected = home.papers(), (home.picture(), home.ranking())
    assert old != new
    for victim, word in victims.items():
        for step in points(steps, word):
            prepare()
            kill(home, command, steps, step, victim)
            seen = home.papers()
            assert [id for id in {*old, *new, *seen} if seen.get(id) not in (old.get(id), new.get(id))] == []
            home.run(*command)
            assert (home.picture(), home.ranking()) == expected
            assert len(java_processes(home.folder)) == 1


def test_ingest(home, points, papers, tmp_path):
    command = ["ingest", write_records(tmp_path / "papers.jsonl", papers), "--source=ours"]
    check_kills(home, points, home.empty, command, convene="index", neo4j="commit" if len(papers) == SMALL else "java")


def test_refresh(home, points, papers, tmp_path):
    file, tenth = tmp_path / "papers.jsonl", len(papers) // 10
    changed = [replace(paper, authors=paper.authors[::-1], year=paper.year + 1, skills=["new"]) for paper in papers]

    def prepare():
        load(home, write_records(file, papers[:-tenth]))
        write_records(file, changed[tenth:])

    check_kills(home, points, prepare, ["refresh"], convene="during commit", neo4j="during commit")


def test_label(thorough, home, points, tmp_path):
    file = write_records(tmp_path / "papers.jsonl", records()[:12])
    with FakeModels() as endpoint:
        command = ["label", "--model=labeller", f"--url={endpoint.url}/v1", "--concurrency=1", "--yes"]

        def prepare():
            assert len(endpoint.requests) <= 12 + 1, "more than the answer under way was paid for twice"
            endpoint.requests.clear()
            load(home, file)

        check_kills(home, points, prepare, command, convene="during question", neo4j="before commit")
        prepare()


def test_train_and_publish(thorough, trained, home, points):
    """Neo4j holds nothing of a training, so only the command is killed."""
    command = ["train", "--quick", "--force"]
    for step in dict.fromkeys(points(trained.steps, "checkpoints/") + points(trained.steps, "models/")):
        load(home, trained.source)
        kill(home, command, trained.steps, step, "convene")
        assert home.ranking() in (trained.untrained, trained.ranking)
        home.run(*command)
        assert home.ranking() == trained.ranking


def test_restore(thorough, trained, home, points):
    command = ["db", "restore", trained.backup]
    check_kills(home, points, home.empty, command, convene="models/")
    assert (home.picture(), home.ranking()) == (trained.picture, trained.ranking)


def test_restore_over_another_network(thorough, trained, home, points, tmp_path):
    other = write_records(tmp_path / "other.jsonl", [replace(paper, title="Other") for paper in records()[-30:]])
    command = ["db", "restore", trained.backup, "--replace"]
    check_kills(home, points, lambda: load(home, other), command, convene="AdminTool")
    assert (home.picture(), home.ranking()) == (trained.picture, trained.ranking)


def test_a_killed_backup_leaves_the_earlier_one(thorough, institute, trained, points):
    file = institute.folder / "backup.zip"
    _, steps = institute.run_doomed(command := ["db", "backup", file])
    for step in points(steps, "os.rename"):
        kill(institute, command, steps, step, "convene")
        assert institute.ask("db", "restore", file)["papers"] == len(INSTITUTE)
