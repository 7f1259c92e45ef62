import json

import pytest

from tests.etl.labelling.fake_models import FakeModels


@pytest.fixture
def network(convene, tmp_path):
    records = [
        {"id": "p1", "title": "Peat", "authors": [{"id": "a1", "name": "Ann Lee"}]},
        {"id": "p2", "title": "Graphs", "authors": [{"id": "a2", "name": "Bo Ray"}]},
    ]
    (tmp_path / "papers.jsonl").write_text("\n".join(map(json.dumps, records)))
    convene("ingest", tmp_path / "papers.jsonl")


def test_estimates_then_labels_checks_and_stores(network, convene, database):
    keys = {"OPENAI_API_KEY": "first-key", "CONVENE_CHECK_API_KEY": "second-key"}
    keys |= {"OPENAI_CUSTOM_HEADERS": "X-Gateway-Key: first-gateway", "OPENAI_ORG_ID": "first-account"}
    with FakeModels() as first, FakeModels(judge=lambda paper: {"agree": True}) as second:
        command = ["label", "--model", "labeller", "--url", f"{first.url}/v1", "--check", f"judge@{second.url}/v1"]

        estimates = json.loads(convene(*command, "--dry-run", "--json", env=keys).stdout)["estimates"]
        assert [one["requests"] for one in estimates] == [2, 2]
        assert not first.requests

        assert "judge agreed on 2 of 2" in convene(*command, "--yes", env=keys).stdout
        assert json.loads(convene(*command, "--yes", "--json", env=keys).stdout)["labelled"] == 0

    assert [request.headers["authorization"] for request in first.requests] == ["Bearer first-key"] * 2
    assert [request.headers["authorization"] for request in second.requests] == ["Bearer second-key"] * 2
    assert first.requests[0].headers["x-gateway-key"] == "first-gateway"
    assert "first-" not in str([request.headers for request in second.requests])
    rows = database.read("MATCH (:Paper {id: 'p1'})-[r:REQUIRES]->(e) RETURN toLower(e.name) AS name ORDER BY r.rank")
    assert [row["name"] for row in rows] == ["science", "peat"]
