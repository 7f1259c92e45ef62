"""The main path as a user walks it: demo, batch, training on two processes, and evaluation."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from etl.demo import records


@pytest.fixture(scope="module")
def demo(fresh_settings, run_convene):
    settings = fresh_settings()
    answer = json.loads(run_convene(settings, "demo", "--quick", "--json").stdout)
    assert all(member["name"] and member["papers"] for member in answer["teams"][0]["members"])
    return settings


def test_batch(demo, run_convene, tmp_path):
    project = records()[100]
    tasks, out = tmp_path / "tasks.jsonl", tmp_path / "out.jsonl"
    tasks.write_text(
        json.dumps({"id": 1, "task": project.abstract}) + '\r\n\r\n{"id": "odd", "task": "zzqx"}', "utf-8-sig"
    )
    run_convene(demo, "batch", tasks, "--out", out)
    found, odd = map(json.loads, out.read_text().splitlines())
    assert len(found["experts"]) == 100
    assert {member["id"] for member in found["team"]} & {author.id for author in project.authors}
    assert odd == {"id": "odd", "experts": [], "team": []}

    tasks.write_text('{"id": 1, "task": "floods"}\n{"id": 2}')
    assert "line 2: The request is empty" in run_convene(demo, "batch", tasks, "--out", out, check=False).stderr


def test_two_processes_train_one_model(demo):
    tools = Path(sys.executable).parent
    variables = {f"CONVENE_{name.upper()}": str(value or "") for name, value in vars(demo).items()}
    before = (demo.home / "models" / "current").read_text()
    launch = [tools / "torchrun", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2", "--no-python"]
    command = [*launch, tools / "convene", "train", "--quick", "--force", "--json"]
    outcome = json.loads(subprocess.check_output(command, env=os.environ | variables, timeout=600))
    assert outcome["published"]
    assert outcome["score"] > 0.4
    assert (demo.home / "models" / "current").read_text() != before


def test_evaluate(demo, run_convene, tmp_path):
    plot = tmp_path / "results.png"
    report = run_convene(demo, "evaluate", "--quick", "--input", "3", "--spread", "1", "--plot", plot, "--json")
    recall = {one["system"]: one["metrics"]["Recall@10"]["mean"] for one in json.loads(report.stdout)["results"]}
    assert recall["pipeline"] > recall["popularity"] + 0.2
    assert all(
        recall[name] > recall["random"] + 0.1 for name in ("feed-forward", "variational Bayesian", "Translative")
    )
    assert "pipeline, spread 1" in recall
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert not list(demo.home.glob("scratch-*"))
