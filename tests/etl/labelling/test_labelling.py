import json
import threading
import time
from contextlib import closing
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convene.errors import ConveneError
from etl.labelling import estimate, label
from etl.labelling.answers import Answers
from etl.labelling.model import FAILURES_IN_A_ROW, Endpoint, Limits
from etl.labelling.questions import areas_in
from tests.etl.labelling.fake_models import FakeModels
from tests.etl.loopback import Reply

KEY = "very-secret-key"


class Paper(NamedTuple):
    id: str
    title: str
    abstract: str = "An abstract."


PAPERS = [Paper("p1", "Peat"), Paper("p2", "Graphs"), Paper("p3", "Rivers")]
LABELS = {paper.id: ["Science", paper.title] for paper in PAPERS}


@pytest.fixture
def server():
    with FakeModels() as server:
        yield server


@pytest.fixture
def answers(tmp_path):
    with closing(Answers(tmp_path / "answers.sqlite")) as answers:
        yield answers


@pytest.fixture
def endpoints(server):
    return lambda *models: [Endpoint(model, f"{server.url}/v1", KEY) for model in models or ["labeller"]]


@pytest.fixture
def run(endpoints, answers):
    def run(*models, papers=PAPERS, **limits):
        return label(papers, endpoints(*models), answers, Limits(**{"concurrency": 1} | limits))

    return run


def test_labels_with_structured_output_and_asks_only_once(run, server, endpoints, answers):
    assert estimate(PAPERS, endpoints(), answers)[0].requests == 3
    assert not server.requests
    labels, report = run()
    assert (labels, report.labelled, report.tokens_used) == (LABELS, 3, 300)
    assert server.requests[0].body["response_format"]["json_schema"]["strict"]
    assert estimate(PAPERS, endpoints(), answers)[0].requests == 0
    assert run()[0] == LABELS
    assert len(server.requests) == 3


def test_a_changed_paper_is_asked_again(run):
    run()
    assert run(papers=[Paper("p1", "Bogs")])[0] == {"p1": ["Science", "Bogs"]}


def test_resumes_after_a_failure_that_names_no_key(run, server):
    server.faults = {3: Reply({"error": {"message": f"Incorrect API key: {KEY}"}}, 401)}
    with pytest.raises(ConveneError, match="refused the API key") as raised:
        run()
    assert KEY not in str(raised.value)
    assert run()[0] == LABELS
    assert len(server.requests) == 4


def test_waits_out_a_rate_limit(run, server):
    server.faults = {2: Reply({"error": {"message": "Slow down"}}, 429, (("retry-after-ms", "5"),))}
    assert run()[0] == LABELS


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 100_000}])
def test_spaces_its_requests(run, limit):
    started = time.monotonic()
    run(concurrency=3, **limit)
    assert time.monotonic() - started >= 0.2


def test_asks_concurrently(run, server):
    together = threading.Barrier(3, timeout=30)
    server.models["labeller"] = lambda paper: {"expertise": [f"Area {together.wait()}"]}
    assert run(concurrency=3)[1].labelled == 3


def test_na_is_settled_and_nonsense_is_asked_again(run, server):
    replies = {"Peat": {"expertise": ["NA"]}, "Graphs": "Sure! Here is", "Rivers": {"expertise": ["Hydrology"]}}
    server.models["labeller"] = lambda paper: replies[paper["title"]]
    labels, report = run()
    assert labels == {"p1": [], "p3": ["Hydrology"]}
    assert (report.labelled, report.unsure, report.failed) == (1, 1, 1)
    replies["Graphs"] = {"expertise": ["Graph theory"]}
    assert run()[0]["p2"] == ["Graph theory"]


def test_gives_up_on_a_model_that_never_answers_properly(run, server):
    server.models["labeller"] = lambda paper: "No JSON here"
    with pytest.raises(ConveneError, match="structured output"):
        run(papers=[Paper(f"p{number}", f"Paper {number}") for number in range(100)])
    assert len(server.requests) == FAILURES_IN_A_ROW


@pytest.mark.parametrize("body", [b"<html>A home page</html>", {"status": "ok"}])
def test_an_address_that_is_no_endpoint(run, server, body):
    server.faults = {1: Reply(body)}
    with pytest.raises(ConveneError, match="Check the address"):
        run()


def test_an_unknown_model(run):
    with pytest.raises(ConveneError, match="no model 'other'"):
        run("other")


def test_reports_agreement_and_withholds_what_all_reject(run, server):
    server.models["strict"] = lambda paper: {"agree": "Peat" in paper["expertise"]}
    server.models["lenient"] = lambda paper: {"agree": "Rivers" not in paper["expertise"]}
    labels, report = run("labeller", "strict", "lenient")
    assert labels == LABELS | {"p3": []}
    assert [(check.model, check.agreed, check.disagreed) for check in report.checks] == [
        ("strict", 1, 2),
        ("lenient", 2, 1),
    ]
    assert (report.labelled, report.disputed, report.withheld) == (2, ["p2"], ["p3"])


def test_an_answer_can_give_only_phrases_to_its_own_paper(run, server):
    server.models["labeller"] = lambda paper: {
        "id": "p2",
        "expertise": ["1. Soil science", "soil sciences", "see https://example.org", "{x: 1}", "word " * 9, "C++"],
    }
    assert run(papers=PAPERS[:1])[0] == {"p1": ["Soil science", "C++"]}


@given(st.lists(st.text(max_size=100), max_size=15))
def test_areas_are_few_short_and_printable(listed):
    areas = areas_in(json.dumps({"expertise": listed}))
    assert len(areas) <= 10
    assert all(0 < len(area) <= 80 and area.isprintable() for area in areas)
