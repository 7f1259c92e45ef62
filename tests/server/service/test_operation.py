"""Overload, deadlines, logs, metrics, health and shutdown."""

import json
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from dataclasses import replace
from urllib.parse import urlsplit

import grpc
import httpx
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from cli.answering import open_pipeline
from cli.serving import serving
from convene.client import Client
from convene.errors import ConveneError, UnavailableError
from convene.v1 import convene_pb2 as pb
from convene.v1.convene_pb2_grpc import ConveneServiceStub
from etl.demo import TASK
from server.pipeline import Pipeline
from server.service import health
from server.service.access import Access
from server.service.desk import Desk
from tests.waiting import eventually

HELD = pb.FormTeamRequest(task=TASK, teams=7)
FORM_TEAM = "/convene.v1.ConveneService/FormTeam"


class Held(Pipeline):
    """The real pipeline, but the request HELD waits at its door."""

    def __init__(self, library):
        super().__init__(library)
        self.door, self.arrived, self.finished = threading.Event(), [], []

    def form_team(self, request):
        if request != HELD:
            return super().form_team(request)
        self.arrived.append(request)
        self.door.wait(60)
        self.finished.append(super().form_team(request))
        return self.finished[-1]


@pytest.fixture
def held(institute):
    pipeline = Held(institute.library)
    with ExitStack() as stack:
        pipeline.stop = stack.close
        pipeline.addresses = stack.enter_context(serving(pipeline, Access(), queue=2))
        with grpc.insecure_channel(pipeline.addresses.grpc) as channel:
            pipeline.stub = ConveneServiceStub(channel)
            yield pipeline
            pipeline.door.set()


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "convene.service")
    return lambda: [json.loads(record.message) for record in caplog.records if record.name == "convene.service"]


@pytest.fixture(autouse=True)
def quick_health_checks(monkeypatch):
    monkeypatch.setattr(health, "CHECK_EVERY_SECONDS", 0.1)


def metric(addresses, name, **labels):
    families = text_string_to_metric_families(httpx.get(addresses.web + "/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and sample.labels == labels)


def is_serving(addresses):
    with grpc.insecure_channel(addresses.grpc) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    return answer.status == answer.SERVING


def test_a_full_queue_refuses_newcomers_and_answers_the_rest(held):
    calls = [held.stub.FormTeam.future(HELD) for _ in range(Desk.at_once + 2)]
    eventually(lambda: metric(held.addresses, "convene_requests_in_line") == len(calls))

    assert held.stub.FormTeam.future(HELD).code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert httpx.post(held.addresses.web + FORM_TEAM, json={"task": TASK}).status_code == 429
    assert is_serving(held.addresses)
    assert len(held.arrived) == Desk.at_once
    held.door.set()
    assert all(call.result().teams for call in calls)


def test_deadlines_and_cancellation_stop_running_and_waiting_work(held, logged):
    running = [held.stub.FormTeam.future(HELD) for _ in range(Desk.at_once)]
    eventually(lambda: len(held.arrived) == Desk.at_once)
    for call in running:
        call.cancel()
    assert held.stub.FormTeam.future(HELD, timeout=1).code() == grpc.StatusCode.DEADLINE_EXCEEDED
    with pytest.raises(httpx.ReadTimeout):
        httpx.post(held.addresses.web + FORM_TEAM, json={"task": TASK}, timeout=httpx.Timeout(30, read=1))
    eventually(lambda: len(logged()) == 2)
    held.door.set()
    eventually(lambda: len(logged()) == 2 + Desk.at_once)

    assert sorted(line["status"] for line in logged()) == ["CANCELLED"] * (Desk.at_once + 1) + ["DEADLINE_EXCEEDED"]
    assert (len(held.arrived), held.finished) == (Desk.at_once, [])


def test_shutdown_finishes_calls_under_way_and_takes_no_more(held):
    call = held.stub.FormTeam.future(HELD)
    eventually(lambda: held.arrived)
    with ThreadPoolExecutor() as threads:
        threads.submit(held.stop)
        eventually(lambda: httpx.get(held.addresses.web + "/healthz").status_code == 503)
        eventually(lambda: held.stub.GetExpert.future(pb.GetExpertRequest(id="demo-001")).exception())
        held.door.set()
    assert call.result().teams


def test_requests_go_on_while_a_new_index_opens_and_the_status_waits_for_it(institute, monkeypatch):
    opening, opened, newest = threading.Event(), threading.Event(), copy(institute.library.ranker())

    def open_slowly():
        opening.set()
        opened.wait(60)
        return newest

    with serving(institute, Access()) as addresses, Client(addresses.grpc) as client, ThreadPoolExecutor() as threads:
        monkeypatch.setattr(institute.library, "ranker", open_slowly)
        opening.wait(60)
        status = threads.submit(client.get_status)
        assert client.form_team(pb.FormTeamRequest(task=TASK)).teams
        assert not status.done()
        opened.set()
        assert status.result().experts


def test_logs_and_metrics_tell_stages_and_nothing_that_was_said(institute, logged, caplog, monkeypatch):
    secret, token = "zanzibar", "token-" + "k" * 16
    with serving(institute, Access(admin_token=token)) as addresses, Client(addresses.grpc, token=token) as client:
        client.form_team(pb.FormTeamRequest(task=f"{TASK} {secret}"))
        with pytest.raises(ConveneError, match=secret):
            client.form_team(pb.FormTeamRequest(task=TASK, include=[secret]))
        monkeypatch.setattr(Pipeline, "get_expert", lambda _, request: {}[request.id])
        with pytest.raises(ConveneError, match="The server failed"):
            client.get_expert(pb.GetExpertRequest(id=secret))
        reply = httpx.post(addresses.web + FORM_TEAM, json={"task": secret})

        assert metric(addresses, "convene_requests_total", method="FormTeam", status="OK") == 2
        for stage in ("queue", "match", "propose", "eligibility", "assemble", "explain"):
            assert metric(addresses, "convene_stage_seconds_count", stage=stage)

    answered, unknown, failed, from_web = (line for line in logged() if line["event"] == "request")
    assert (answered["status"], unknown["status"], failed["status"]) == ("OK", "NOT_FOUND", "INTERNAL")
    assert 0 < sum(answered["stages"].values()) <= answered["ms"] + 1
    assert failed["trace"][-1] == "KeyError"
    assert from_web["request_id"] == reply.headers["x-request-id"]
    assert secret not in caplog.text and token not in caplog.text


@contextmanager
def relay(port, target):
    """A way to Neo4j that can be cut without stopping the server that the tests share."""
    ends = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                ends.extend(pair := (listener.accept()[0], socket.create_connection(target)))
                for direction in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=direction, daemon=True).start()

    ends.append(listener := socket.create_server(("127.0.0.1", port)))
    threading.Thread(target=accept, daemon=True).start()
    yield listener.getsockname()[1]
    for end in ends:
        with end, suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


def test_health_follows_neo4j(institute):
    neo4j = urlsplit(institute.library.settings.neo4j_uri)
    with ExitStack() as stack:
        with relay(0, (neo4j.hostname, neo4j.port)) as port:
            settings = replace(institute.library.settings, neo4j_uri=f"bolt://127.0.0.1:{port}")
            addresses = stack.enter_context(serving(stack.enter_context(open_pipeline(settings)), Access()))
            client = stack.enter_context(Client(addresses.grpc))
            assert is_serving(addresses)

        eventually(lambda: not is_serving(addresses))
        assert httpx.get(addresses.web + "/healthz").status_code == 503
        with pytest.raises(UnavailableError, match="Cannot reach Neo4j"):
            client.form_team(HELD)

        with relay(port, (neo4j.hostname, neo4j.port)):
            eventually(lambda: is_serving(addresses))
            assert client.form_team(HELD).teams


def test_health_follows_the_models(institute, tmp_path):
    settings = replace(institute.library.settings, home=tmp_path)
    with open_pipeline(settings) as pipeline, serving(pipeline, Access()) as addresses:
        with pipeline.library.models.publishing():
            pass  # A bundle without any file.
        eventually(lambda: not is_serving(addresses))
        (tmp_path / "models" / "current").unlink()
        eventually(lambda: is_serving(addresses))
