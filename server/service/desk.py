"""Answers readers' requests in this process."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Protocol

import xxhash
from google.protobuf.message import Message
from threadpoolctl import threadpool_limits

from convene.errors import InvalidInputError, NotFoundError
from convene.v1 import convene_pb2 as pb
from convene.v1 import directory_pb2
from graph import listing, status, works
from graph.changed import NetworkChangedError
from ml.ranker import Ranker
from server import limits
from server.pipeline import Pipeline
from server.retrying import retried
from server.service.validation import invalid

PAGE_TOKEN = re.compile(r"(?P<question>.{16})(?P<start>[0-9]{1,3})")
USUAL_PAGE = 100
USUAL_TOP = 10
WARM_UP_CHARACTERS = 1000


class Answerer(Protocol):
    at_once: int

    def answer(self, method: str, request: Message) -> Message: ...

    def prepare(self) -> None:
        """Opens the newest index and models, while requests go on with those before. Raises if that fails."""


class Desk:
    at_once = 4
    """Enough threads to overlap the waits for Neo4j, and to let short requests pass a long one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self._library, self.database = pipeline, pipeline.library, pipeline.database
        threadpool_limits(1)  # Requests run side by side, and idle threads would spin.
        self._preparing = threading.Lock()
        self._ranker: Ranker | None = None
        self._models: Path | None = None

    def answer(self, method: str, request: Message) -> Message:
        answer: Callable[[Message], Message] = getattr(self, method, None) or getattr(self.pipeline, method)
        return answer(request)

    def prepare(self) -> None:
        with self._preparing:
            models, ranker = self._library.models.current(), self._library.ranker()
            if ranker is not self._ranker:
                _warm_up(pipeline := self.pipeline.keeping(ranker))
                self.pipeline, self._ranker, self._models = pipeline, ranker, models if ranker.models else None

    def find_experts(self, request: pb.FindExpertsRequest) -> pb.FindExpertsResponse:
        """A page token is a digest of the question and a place in its answer, so any replica can take it."""
        if request.among and not (request.top or request.page_token):
            return self.pipeline.find_experts(request)
        size = limits.check("top", request.top, limits.EXPERTS) or USUAL_TOP
        whole = copy(request)
        whole.page_token, whole.top = "", 0
        question = xxhash.xxh3_64_hexdigest(whole.SerializeToString(deterministic=True))
        place = PAGE_TOKEN.fullmatch(request.page_token or f"{question}0")
        if not place or place["question"] != question:
            raise invalid("page_token", "is not from this request. Keep the other fields as they were.")
        start = int(place["start"])
        end = start + size
        whole.top = min(end + 1, limits.EXPERTS)
        response = self.pipeline.find_experts(whole)
        if len(response.experts) > end:
            response.next_page_token = f"{question}{end}"
        del response.experts[end:], response.experts[:start]
        return response

    def get_status(self, _: directory_pb2.GetStatusRequest) -> directory_pb2.GetStatusResponse:
        counts = status.counts(self.database)
        return directory_pb2.GetStatusResponse(
            papers=counts["papers"],
            experts=counts["experts"],
            authorships=counts["authorships"],
            ties=counts["ties"],
            organizations=counts["organizations"],
            models=self._models.name if self._models else "",
        )

    @retried
    def list_experts(self, request: directory_pb2.ListExpertsRequest) -> directory_pb2.ListExpertsResponse:
        size = min(request.page_size or USUAL_PAGE, limits.EXPERTS)
        try:
            after = bytes.fromhex(request.page_token).decode()
        except ValueError as error:
            raise invalid("page_token", "is not from this listing. Send a `next_page_token` as it came.") from error
        rows = listing.experts_after(self.database, after, size + 1)
        return directory_pb2.ListExpertsResponse(
            experts=[directory_pb2.Listing(**row) for row in rows[:size]],
            next_page_token=rows[size - 1]["id"].encode().hex() if len(rows) > size else "",
        )


def _warm_up(pipeline: Pipeline) -> None:
    """On first use, Neo4j plans each query, each kernel is loaded, and the index derives its sums."""
    status.counts(pipeline.database)
    for work in works.by_id(pipeline.database, pipeline.ranker().corpus.ids[:1]).values():
        task = work.text[:WARM_UP_CHARACTERS]
        with suppress(InvalidInputError, NotFoundError, NetworkChangedError):
            pipeline.form_team(pb.FormTeamRequest(task=task))
            for expert in pipeline.find_experts(pb.FindExpertsRequest(task=task, top=1)).experts:
                pipeline.get_expert(pb.GetExpertRequest(id=expert.id))
                pipeline.find_people(pb.FindPeopleRequest(query=expert.id))
