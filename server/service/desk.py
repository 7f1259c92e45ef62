"""Answers readers' requests in this process."""

import re
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Protocol

import xxhash
from google.protobuf.message import Message

from convene.errors import InvalidInputError, NotFoundError
from convene.v1 import convene_pb2 as pb
from convene.v1 import directory_pb2
from graph import listing, status, works
from server import limits
from server.pipeline import Pipeline
from server.service.validation import invalid

USUAL_PAGE = 100
USUAL_TOP = 10
WARM_UP_CHARACTERS = 1000


class Answerer(Protocol):
    at_once: int

    def answer(self, method: str, request: Message) -> Message: ...

    def prepare(self) -> None:
        """Opens the newest index and models, so that no request waits for them. Raises if that fails."""


class Desk:
    at_once = 4
    """Enough threads to overlap the waits for Neo4j, and to let short requests pass a long one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._library, self._database = pipeline, pipeline.library, pipeline.database
        self._is_warm = False

    def answer(self, method: str, request: Message) -> Message:
        answer: Callable[[Message], Message] = getattr(self, method, None) or getattr(self._pipeline, method)
        return answer(request)

    def prepare(self) -> None:
        corpus = self._library.ranker().corpus
        if not self._is_warm and len(corpus):
            self._is_warm = True
            for work in works.by_id(self._database, [corpus.ids[0]]).values():
                with suppress(InvalidInputError, NotFoundError):
                    self._warm_up(work.text[:WARM_UP_CHARACTERS])

    def _warm_up(self, task: str) -> None:
        """Neo4j plans each query, and torch each kernel, on first use."""
        self.get_status(directory_pb2.GetStatusRequest())
        self._pipeline.form_team(pb.FormTeamRequest(task=task))
        for expert in self._pipeline.find_experts(pb.FindExpertsRequest(task=task, top=1)).experts:
            self._pipeline.get_expert(pb.GetExpertRequest(id=expert.id))
            self._pipeline.find_people(pb.FindPeopleRequest(query=expert.id))

    def find_experts(self, request: pb.FindExpertsRequest) -> pb.FindExpertsResponse:
        """A page token is a digest of the question and a place in its answer, so any replica can take it."""
        if request.among and not (request.top or request.page_token):
            return self._pipeline.find_experts(request)
        size = limits.check("top", request.top, limits.EXPERTS) or USUAL_TOP
        whole = copy(request)
        whole.page_token, whole.top = "", 0
        question = xxhash.xxh3_64_hexdigest(whole.SerializeToString(deterministic=True))
        place = re.fullmatch(f"(?:{question}([0-9]{{1,3}}))?", request.page_token)
        if not place:
            raise invalid("page_token", "is not from this request. Keep the other fields as they were.")
        start = int(place[1] or 0)
        end = start + size
        whole.top = min(end + 1, limits.EXPERTS)
        response = self._pipeline.find_experts(whole)
        if len(response.experts) > end:
            response.next_page_token = f"{question}{end}"
        del response.experts[end:], response.experts[:start]
        return response

    def get_status(self, _: directory_pb2.GetStatusRequest) -> directory_pb2.GetStatusResponse:
        counts = status.counts(self._database)
        models = self._library.ranker().models and self._library.models.current()
        return directory_pb2.GetStatusResponse(
            papers=counts["papers"],
            experts=counts["experts"],
            authorships=counts["authorships"],
            ties=counts["ties"],
            organizations=counts["organizations"],
            models=models.name if models else "",
        )

    def list_experts(self, request: directory_pb2.ListExpertsRequest) -> directory_pb2.ListExpertsResponse:
        size = min(request.page_size or USUAL_PAGE, limits.EXPERTS)
        try:
            after = bytes.fromhex(request.page_token).decode()
        except ValueError as error:
            raise invalid("page_token", "is not from this listing. Send a `next_page_token` as it came.") from error
        rows = listing.experts_after(self._database, after, size + 1)
        return directory_pb2.ListExpertsResponse(
            experts=[directory_pb2.Listing(**row) for row in rows[:size]],
            next_page_token=rows[size - 1]["id"].encode().hex() if len(rows) > size else "",
        )
