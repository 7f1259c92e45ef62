"""The one way in: a call is admitted, validated, queued, answered and accounted for."""

import logging
import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import cast

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from grpc import StatusCode

from convene.errors import ConveneError
from convene.stages import Watch, watched
from convene.v1 import admin_pb2, batch_pb2, convene_pb2, directory_pb2
from server.library import Library
from server.service.access import Access
from server.service.desk import Answerer
from server.service.failures import CallError, as_call_error
from server.service.health import Health
from server.service.line import Line
from server.service.telemetry import Metrics, log, trace_of
from server.service.validation import invalid, validate

CONVENE, DIRECTORY, BATCH, ADMIN = SERVICES = [
    service
    for module in (convene_pb2, directory_pb2, batch_pb2, admin_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]
GET_STATUS = DIRECTORY.methods_by_name["GetStatus"]
WAITING = 64
CHANGES_WAITING = 8
REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


@dataclass
class Caller:
    authorization: str
    request_id: str
    has_left: Callable[[], bool]
    is_late: Callable[[], bool] = lambda: False

    def __post_init__(self) -> None:
        if not REQUEST_ID.fullmatch(self.request_id):
            self.request_id = secrets.token_hex(8)


class Front:
    """Every failure leaves it as a CallError."""

    def __init__(
        self, library: Library, answerer: Answerer, administration: object, access: Access, waiting: int = WAITING
    ) -> None:
        """`administration` has a method foo_bar for each admin RPC FooBar."""
        self.access, self.health = access, Health(library, answerer)
        self._answerer, self._administration = answerer, administration
        self._readers, self._changes = Line(answerer.at_once, waiting), Line(1, CHANGES_WAITING)
        self.capacity = self._readers.capacity + self._changes.capacity
        self.metrics = Metrics(lambda: len(self._readers), lambda: self.health.is_serving)

    def answer(self, method: MethodDescriptor, request: Message, caller: Caller) -> Message:
        is_change = method.containing_service is ADMIN
        with self._accounted(method.name, caller):
            self.access.admit(caller.authorization, as_admin=is_change)
            if method is GET_STATUS:
                self._catch_up()
            if not is_change:
                return self._read(_snake_case(method.name), request)
            validate(request)
            with self._changes.turn(), watched(Watch(lambda: False)):  # A change is never left half done.
                response = cast(Message, getattr(self._administration, _snake_case(method.name))(request))
                self._catch_up()
                return response

    def follow(self, method: MethodDescriptor, request: Message, caller: Caller) -> Iterator[Message]:
        with self._accounted(method.name, caller):
            self.access.admit(caller.authorization, as_admin=True)
            yield from getattr(self._administration, _snake_case(method.name))(request)

    def answer_each(
        self, method: MethodDescriptor, requests: Iterable[batch_pb2.AnswerBatchRequest], caller: Caller
    ) -> Iterator[batch_pb2.AnswerBatchResponse]:
        """Each request queues by itself, so a long batch does not hold up other callers."""
        with self._accounted(method.name, caller):
            self.access.admit(caller.authorization)
        for request in requests:
            response = batch_pb2.AnswerBatchResponse(id=request.id)
            try:
                with self._accounted(f"{method.name}.item", caller):
                    if not (kind := request.WhichOneof("request")):
                        raise invalid("request", "is not set. Set one, such as form_team.")
                    getattr(response, kind).CopyFrom(self._read(kind, getattr(request, kind)))
            except CallError as error:
                response.failure.code, response.failure.message = error.code.value[0], error.message
            yield response

    def _read(self, method: str, request: Message) -> Message:
        validate(request)
        with self._readers.turn():
            return self._answerer.answer(method, request)

    def _catch_up(self) -> None:
        """Returns once every request is answered from the newest index and models. Health reports a failure."""
        with suppress(ConveneError, OSError):
            self._answerer.prepare()

    @contextmanager
    def _accounted(self, method: str, caller: Caller) -> Iterator[None]:
        started, watch = time.perf_counter(), Watch(caller.has_left)
        code, details = StatusCode.CANCELLED, {}
        try:
            with watched(watch):
                yield
            code = StatusCode.OK
        except Exception as error:
            failure = as_call_error(error)
            if failure.code is StatusCode.CANCELLED and caller.is_late():
                failure.code = StatusCode.DEADLINE_EXCEEDED
            if (code := failure.code) is StatusCode.INTERNAL:
                details["trace"] = trace_of(error)
            raise failure from None
        finally:
            seconds = time.perf_counter() - started
            self.metrics.record(method, code.name, seconds, watch.seconds)
            log(
                "request",
                logging.ERROR if details else logging.INFO,
                request_id=caller.request_id,
                method=method,
                status=code.name,
                ms=round(1000 * seconds, 1),
                stages={name: round(1000 * taken, 1) for name, taken in watch.seconds.items()},
                **details,
            )


@cache
def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
