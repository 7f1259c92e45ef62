"""Answers a file of tasks."""

from collections import Counter
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from convene.cores import CORES
from convene.errors import InvalidInputError
from convene.progress import track
from convene.shelf import replacing
from convene.v1 import convene_pb2 as pb
from server import limits
from server.pipeline import Pipeline
from server.service.desk import Desk
from server.service.workers import Workers

EXPERTS_A_TASK = 100
TASKS_A_JOB = 8
TASKS_WORTH_A_WORKER = 100
"""About as many as one process answers while another starts."""
MOST_WORKERS = 8


class BatchTask(msgspec.Struct):
    id: str | int
    task: str = ""
    skills: list[str] = []


class _Answer(NamedTuple):
    line: bytes
    is_matched: bool


def read_tasks(path: Path) -> list[BatchTask]:
    """Checks every line first, so that a slip near the end wastes no work."""
    tasks = []
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            if line.strip():
                tasks.append(task := msgspec.json.decode(line, type=BatchTask))
                limits.task_of(task.task, task.skills)
        except (ValueError, InvalidInputError) as error:
            form = 'Each line is a JSON object like {"id": "t1", "task": "...", "skills": ["..."]}.'
            raise InvalidInputError(f"{path}, line {number}: {str(error).rstrip('.')}. {form}") from error
    return tasks


def answer_tasks(pipeline: Pipeline, tasks: list[BatchTask], out: Path, generator: str) -> dict[str, int]:
    counts = Counter(tasks=len(tasks), unmatched=0)
    with replacing(out, mode=0o666) as file, closing(_answers(pipeline, tasks, generator)) as answers:
        for _, answer in zip(track(tasks, "Answering"), answers, strict=True):
            file.write(answer.line)
            counts["unmatched"] += not answer.is_matched
    return counts


def _answers(pipeline: Pipeline, tasks: list[BatchTask], generator: str) -> Generator[_Answer, None, None]:
    """In order. A long file is shared among processes."""
    count = min(CORES + 1, MOST_WORKERS, len(tasks) // TASKS_WORTH_A_WORKER)
    if count < 2:
        yield from (_answer(pipeline, task, generator) for task in tasks)
        return
    jobs = (
        partial(_answer_all, tasks[start : start + TASKS_A_JOB], generator)
        for start in range(0, len(tasks), TASKS_A_JOB)
    )
    with ThreadPoolExecutor(count) as threads, closing(Workers(pipeline.library.settings, count)) as workers:
        for answers in threads.map(workers.run, jobs):
            yield from answers


def _answer_all(tasks: list[BatchTask], generator: str, desk: Desk) -> list[_Answer]:
    return [_answer(desk.pipeline, task, generator) for task in tasks]


def _answer(pipeline: Pipeline, task: BatchTask, generator: str) -> _Answer:
    request = pb.FormTeamRequest(task=task.task, skills=task.skills, generator=generator)
    found = pipeline.shortlist(request, EXPERTS_A_TASK)
    experts = [{"id": id, "score": score} for id, score in found.experts.items()]
    row = {"id": task.id, "experts": experts, "team": [{"id": id} for id in found.team]}
    return _Answer(msgspec.json.encode(row) + b"\n", bool(experts))
