import json

import pytest

from convene.errors import InvalidInputError
from etl.demo import records
from server import batch

TASKS = [batch.BatchTask(record.id, record.title) for record in list(records())[:20]] + [batch.BatchTask(7, "zzqx")]


@pytest.fixture
def shared_out(monkeypatch):
    return lambda: monkeypatch.setattr(batch, "TASKS_WORTH_A_WORKER", len(TASKS) // 2)


def test_workers_write_what_one_process_does(institute, tmp_path, shared_out):
    alone = batch.answer_tasks(institute, TASKS, tmp_path / "alone", "")
    shared_out()
    together = batch.answer_tasks(institute, TASKS, tmp_path / "together", "")

    assert alone == together == {"tasks": len(TASKS), "unmatched": 1}
    assert (tmp_path / "together").read_text() == (tmp_path / "alone").read_text()
    rows = map(json.loads, (tmp_path / "alone").read_text().splitlines())
    assert [row["id"] for row in rows] == [task.id for task in TASKS]


def test_a_failure_in_a_worker_names_its_cause_and_leaves_no_file(institute, tmp_path, shared_out):
    shared_out()
    with pytest.raises(InvalidInputError, match="no generator"):
        batch.answer_tasks(institute, TASKS, tmp_path / "out", "oracle")
    assert not list(tmp_path.iterdir())
