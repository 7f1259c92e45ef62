"""64 clients, across a refresh and a change of models. `make faults` runs it for ten minutes."""

import time
from collections import Counter
from statistics import median

import psutil
import pytest
from grpc import StatusCode
from msgspec.structs import replace

from cli.answering import open_pipeline
from convene.records import Author
from convene.v1 import convene_pb2 as pb
from tests.commands import serve
from tests.faults.homes import INSTITUTE, scores, write_records
from tests.faults.traffic import answered, traffic

CLIENTS = 64
ALLOWED_GROWTH = 1.05


def questions():
    def team(paper):
        request = pb.FormTeamRequest(task=paper.abstract, constraints={"independent_of": [paper.authors[0].id]})
        return lambda service: hash(tuple(m.id for team in service.form_team(request).teams for m in team.members))

    def experts(paper):
        request = pb.FindExpertsRequest(task=paper.title, top=10)
        return lambda service: hash(tuple(scores(service.find_experts(request))))

    return {f"{kind.__name__} {paper.id}": kind(paper) for paper in INSTITUTE[::6] for kind in (team, experts)}


def right_answers(home):
    """From a process that has no other work."""
    with open_pipeline(home.settings) as pipeline:
        return {name: ask(pipeline) for name, ask in questions().items()}


def memory_over(server, seconds):
    """Megabytes of the server and its workers, a figure a second."""
    main, figures = psutil.Process(server.pid), []
    for _ in range(seconds):
        figures.append(sum(process.memory_info().rss for process in [main, *main.children()]) / 2**20)
        time.sleep(1)
    return figures


def test_no_answer_is_wrong_and_memory_is_flat(request, tmp_path):
    if not (seconds := request.config.getoption("--soak-seconds")):
        pytest.skip("`make faults` runs it")
    home = request.getfixturevalue("institute")
    # Strangers on another subject: in the moment between the new graph and its index, the old answers are right.
    stranger = replace(INSTITUTE[0], title="Zebra stripes", abstract="", skills=[], authors=[Author("Zed", "zed")])
    home.run("ingest", file := write_records(tmp_path / "more", [replace(stranger, id="z")]), "--source=more")
    write_records(file, [replace(stranger, id=f"z{number}") for number in range(5)])
    home.run("db", "backup", other_models := tmp_path / "backup.zip")
    home.run("train", "--quick", "--force", "--seed=1")
    states, changes = [right_answers(home)], []

    with serve(home.settings, tmp_path / "log") as server, traffic(server.grpc, questions(), CLIENTS) as outcomes:
        for command in (["db", "restore", other_models, "--replace"], ["refresh"]):
            time.sleep(seconds / 10)
            home.run(*command)
            server.client.get_status()  # Returns once the newest index and models are in service.
            changes.append(time.monotonic())
            states.append(right_answers(home))
        memory = memory_over(server, seconds * 8 // 10)

    quarter, statuses = len(memory) // 4, Counter(outcome.status for outcome in outcomes)
    early, late = median(memory[quarter : 2 * quarter]), median(memory[-quarter:])
    print(f"{dict(statuses)} in {time.monotonic() - outcomes[0].asked:.0f} s. Memory: {early:.0f}, then {late:.0f} MB.")
    assert states[0] != states[1] != states[2]
    assert statuses.keys() <= {StatusCode.OK, StatusCode.RESOURCE_EXHAUSTED}
    assert answered(outcomes, since=changes[-1])
    for outcome in answered(outcomes, since=0):
        possible = states[sum(outcome.asked > change for change in changes) :]
        assert outcome.answer in [state[outcome.question] for state in possible], outcome
    assert late < ALLOWED_GROWTH * early
