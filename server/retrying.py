"""Answers a request again when a change to the network got in its way."""

import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import wraps
from typing import Protocol, TypeVar

from google.protobuf.message import Message

from convene.stages import stop_if_abandoned
from convene.v1 import convene_pb2 as pb
from graph.changed import NetworkChangedError
from graph.commits import between_commits
from graph.database import Database

PAUSES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.5, 1, 1, 1)
"""In seconds, for a change to be committed whole."""


class Reader(Protocol):
    database: Database


Service = TypeVar("Service", bound=Reader)
Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response")


def retried(answer: Callable[[Service, Request], Response]) -> Callable[[Service, Request], Response]:
    def attempt(service: Service, request: Request) -> Response:
        with between_commits(service.database) if _checks_conflicts(request) else nullcontext():
            return answer(service, request)

    @wraps(answer)
    def attempts(service: Service, request: Request) -> Response:
        for pause in PAUSES:
            with suppress(NetworkChangedError):
                return attempt(service, request)
            time.sleep(pause)
            stop_if_abandoned()
        return attempt(service, request)

    return attempts


def _checks_conflicts(request: Message) -> bool:
    match getattr(request, "brief", request):
        case pb.CheckConflictsRequest() | pb.AssignPanelsRequest() | pb.FormTeamRequest(purpose=pb.PURPOSE_PANEL):
            return True
        case pb.FormTeamRequest(constraints=constraints) | pb.FindExpertsRequest(constraints=constraints):
            return bool(constraints.independent_of)
    return False
