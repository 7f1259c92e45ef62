"""`convene serve` as a process: workers, admin calls, replicas, and the commands that use it."""

import json
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest

from cli.answering import announcing, answering, open_pipeline
from cli.serving import serving
from convene.client import AdminClient, Client
from convene.errors import ConveneError, InvalidInputError, NotFoundError
from convene.v1 import admin_pb2 as admin
from convene.v1 import convene_pb2 as pb
from etl import sources
from etl.demo import TASK, records
from etl.ingest import ingest
from server.service.access import Access
from tests.waiting import eventually

TOKEN = "admin-token-0123456789"
TEAM = pb.FormTeamRequest(task=TASK)


@pytest.fixture(scope="module")
def local(fresh_settings):
    with open_pipeline(settings := fresh_settings()) as pipeline:
        ingest(pipeline.database, settings, records())
        pipeline.library.sync()
        yield pipeline


@pytest.fixture(scope="module")
def server(local, tmp_path_factory):
    settings, log = local.library.settings, tmp_path_factory.mktemp("log") / "log"
    command = [Path(sys.executable).with_name("convene"), "serve", "--port=0", "--web-port=0", "--workers=2", "--json"]
    variables = {f"CONVENE_{name.upper()}": str(value or "") for name, value in vars(settings).items()}
    variables |= {"CONVENE_ADMIN_TOKEN": TOKEN}
    with (
        log.open("w") as errors,
        subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            addresses = json.loads(process.stdout.readline())
            with AdminClient(addresses["grpc"], token=TOKEN) as client:
                yield SimpleNamespace(client=client, settings=settings, pid=process.pid, log=log, **addresses)
            children = psutil.Process(process.pid).children()
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
            assert not (settings.home / "server.json").exists()
            eventually(lambda: not any(map(is_alive, children)))
        finally:
            process.kill()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def workers(server):
    """A killed worker has no command line, and process_iter passes over one that vanishes."""
    return [
        process
        for process in psutil.process_iter(["ppid", "cmdline"])
        if process.info["ppid"] == server.pid and "--multiprocessing-fork" in (process.info["cmdline"] or [])
    ]


def found(client, task):
    return [expert.id for expert in client.find_experts(pb.FindExpertsRequest(task=task)).experts]


def work(id, title, *authors):
    return admin.Record(id=id, title=title, authors=[{"id": each, "name": each.title()} for each in authors])


def test_workers_answer_as_the_pipeline_does(server, local):
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(server.client.form_team, [TEAM] * 12))

    assert len(workers(server)) == 2
    assert answers == [local.form_team(TEAM)] * 12
    assert 'convene_stage_seconds_count{stage="assemble"} 12.0' in httpx.get(server.web + "/metrics").text
    with pytest.raises(NotFoundError):
        server.client.get_expert(pb.GetExpertRequest(id="nobody-1"))
    with pytest.raises(InvalidInputError, match="page_token"):
        server.client.find_experts(pb.FindExpertsRequest(task=TASK, page_token="x"))
    assert {json.loads(line)["event"] for line in server.log.read_text().splitlines()} == {"health", "request"}


def test_a_deadline_stops_a_worker(server):
    proposals = [pb.Proposal(id=str(number), task=f"{TASK} {number}") for number in range(5000)]
    with Client(server.grpc, timeout=1.5) as client, pytest.raises(ConveneError, match="Deadline"):
        client.assign_panels(pb.AssignPanelsRequest(proposals=proposals, max_load=1000))

    eventually(lambda: "AssignPanels" in server.log.read_text())
    assert '"method": "AssignPanels", "status": "DEADLINE_EXCEEDED"' in server.log.read_text()


def test_a_dead_worker_is_replaced(server):
    victim = workers(server)[0]
    victim.kill()
    eventually(lambda: len(set(workers(server)) - {victim}) == 2)
    assert all(server.client.form_team(TEAM).teams for _ in range(3))


def test_commands_use_the_running_server(server, local, run_convene):
    before = server.log.read_text().count('"FormTeam"')
    answer = json.loads(run_convene(server.settings, "team", TASK, "--json").stdout)

    assert server.log.read_text().count('"FormTeam"') == before + 1
    assert answer["teams"][0]["members"][0]["id"] == local.form_team(TEAM).teams[0].members[0].id
    assert stat.S_IMODE((server.settings.home / "server.json").stat().st_mode) == 0o600


def test_what_a_command_loads_is_served_once_it_has_ended(server, run_convene, tmp_path):
    grant = {"id": "g0", "title": "Bilby tunnels", "authors": [{"id": "bea", "name": "Bea Example"}]}
    (file := tmp_path / "bilbies.jsonl").write_text(json.dumps(grant))
    before = server.log.read_text().count('"GetStatus"')
    run_convene(server.settings, "ingest", file)

    assert found(server.client, "bilby") == ["bea"]
    assert server.log.read_text().count('"GetStatus"') == before + 1


def test_commands_pass_over_another_homes_server_on_a_stale_port(server, tmp_path):
    other = replace(server.settings, home=tmp_path)
    with announcing(other, int(server.grpc.rpartition(":")[2]), "of-a-server-long-gone"), answering(other) as service:
        assert service.library.settings == other


def test_records_and_corrections_hold_from_the_next_request_and_reach_a_replica(server, tmp_path):
    client, quokkas = server.client, "quokka husbandry"
    with (
        open_pipeline(replace(server.settings, home=tmp_path)) as pipeline,
        serving(pipeline, Access()) as addresses,
        Client(addresses.grpc) as replica,
    ):
        given = [work("q1", "Quokka husbandry", "ann", "bo"), work("q2", "Quokka diets", "ann2"), work("q3", "Alone")]
        loaded = client.upsert_records(admin.UpsertRecordsRequest(records=given))
        assert (loaded.changes.added, loaded.changes.rejected) == (2, 1)
        assert loaded.rejections[0] == admin.Rejection(place="api, records[2]", cause="no authors")
        assert set(found(client, quokkas)) == {"ann", "ann2", "bo"}
        eventually(lambda: found(replica, quokkas) == found(client, quokkas))

    client.merge_people(admin.MergePeopleRequest(keep="ann", others=["ann2"]))
    client.edit_person(admin.EditPersonRequest(id="bo", available=False, organizations={"values": ["Quokka Trust"]}))
    assert found(client, quokkas) == ["ann"]
    assert client.get_expert(pb.GetExpertRequest(id="bo")).organizations == ["Quokka Trust"]

    namesake = client.split_person(admin.SplitPersonRequest(id="ann", papers=["q2"])).id
    client.forget_person(admin.ForgetPersonRequest(id="ann"))
    assert found(client, quokkas) == [namesake]

    assert client.drop_source(admin.DropSourceRequest(source="api")).changes.removed == 2
    assert found(client, quokkas) == []


def test_a_refresh_is_started_and_watched(server, local, tmp_path):
    client, file = server.client, tmp_path / "grants.jsonl"
    grant = {"id": "g1", "title": "Wombat burrows", "authors": [{"id": "wim", "name": "Wim Example"}]}
    file.write_text(json.dumps(grant))
    sources.add(local.database, server.settings, "grants", sources.Source([sources.Files(str(file))]))
    with pytest.raises(NotFoundError, match="no refresh"):
        list(client.watch_refresh())
    with pytest.raises(NotFoundError, match="registered"):
        client.start_refresh(admin.StartRefreshRequest(sources=["other"]))

    file.write_text(json.dumps(grant | {"title": "Numbat burrows"}))
    client.start_refresh(admin.StartRefreshRequest())
    with pytest.raises(ConveneError, match="already running"):
        client.start_refresh(admin.StartRefreshRequest())
    (source,) = (event.source for event in client.watch_refresh() if event.HasField("source"))
    assert (source.name, source.changes.updated) == ("grants", 1)
    assert found(client, "numbat") == ["wim"]

    file.unlink()
    client.start_refresh(admin.StartRefreshRequest(sources=["grants"]))
    with pytest.raises(ConveneError, match="'grants' was not refreshed"):
        list(client.watch_refresh())
