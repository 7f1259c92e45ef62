"""Answers a file of tasks."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from convene.errors import InvalidInputError
from convene.progress import track
from convene.v1 import convene_pb2 as pb
from server import limits
from server.pipeline import Pipeline, Shortlisting

EXPERTS_A_TASK = 100
THREADS = 2
"""One computes while the other waits for Neo4j."""


class BatchTask(msgspec.Struct):
    id: str | int
    task: str = ""
    skills: list[str] = []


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
    def answer(task: BatchTask) -> Shortlisting:
        request = pb.FormTeamRequest(task=task.task, skills=task.skills, generator=generator)
        return pipeline.shortlist(request, EXPERTS_A_TASK)

    counts = Counter(tasks=len(tasks), unmatched=0)
    partial, threads = out.with_name(f"{out.name}.partial"), ThreadPoolExecutor(THREADS)
    try:
        with partial.open("wb") as file:
            for task, found in zip(track(tasks, "Answering"), threads.map(answer, tasks), strict=True):
                experts = [{"id": id, "score": score} for id, score in found.experts.items()]
                row = {"id": task.id, "experts": experts, "team": [{"id": id} for id in found.team]}
                file.write(msgspec.json.encode(row) + b"\n")
                counts["unmatched"] += not experts
        partial.replace(out)
    finally:
        threads.shutdown(cancel_futures=True)
        partial.unlink(missing_ok=True)
    return counts
