"""The service over gRPC, with health checks and reflection."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2 as details
from google.rpc import status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from convene.client import address_of
from convene.errors import ConveneError
from server.service.access import Tls
from server.service.failures import CallError
from server.service.front import SERVICES, Caller, Front
from server.service.validation import REQUEST_BYTES

GRACE_SECONDS = 20
SPARE_THREADS = 64
"""Beyond those that the queue can hold: for open streams, health checks and refusals."""
DEADLINE_SLACK_SECONDS = 0.05
"""A client's clock runs out a little before the server's, and it then cancels."""
RETRY_AFTER_SECONDS = 1


class Ports(NamedTuple):
    public: int
    own: int
    """On 127.0.0.1 and without TLS, for this home's own commands."""


@contextmanager
def serving_grpc(front: Front, port: int) -> Iterator[Ports]:
    """Port 0 takes a free one. On leaving, the calls under way get time to finish."""
    threads = front.capacity + SPARE_THREADS
    server = grpc.server(
        ThreadPoolExecutor(threads),
        maximum_concurrent_rpcs=threads,
        # By default gRPC would share a port that another server holds, and split the requests with it.
        options=[("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", REQUEST_BYTES)],
    )
    for service in SERVICES:
        handlers = {method.name: _handler(front, method) for method in service.methods}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
    names = [service.full_name for service in SERVICES]
    _add_health(server, front, ["", *names])
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    host, tls = front.access.host, front.access.tls
    public = _listen(server, address_of(host, port), tls)
    own = public if host == "127.0.0.1" and not tls else _listen(server, "127.0.0.1:0", None)
    server.start()
    try:
        yield Ports(public, own)
    finally:
        server.stop(GRACE_SECONDS).wait()


def _listen(server: grpc.Server, address: str, tls: Tls | None) -> int:
    try:
        if not tls:
            return server.add_insecure_port(address)
        pair = tls.key.read_bytes(), tls.certificate.read_bytes()
        return server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
    except RuntimeError as error:
        raise ConveneError(f"Cannot listen on {address}. Stop what uses it, or pass another --port.") from error


def _add_health(server: grpc.Server, front: Front, names: list[str]) -> None:
    checks, answers = health.HealthServicer(), health_pb2.HealthCheckResponse

    def report(is_serving: bool) -> None:
        for name in names:
            checks.set(name, answers.SERVING if is_serving else answers.NOT_SERVING)

    report(front.health.is_serving)
    front.health.listeners.append(report)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)


def _handler(front: Front, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
    def answer(request: Message, context: grpc.ServicerContext) -> Message:
        with _caller(context) as caller:
            return front.answer(method, request, caller)

    def stream(incoming: Any, context: grpc.ServicerContext) -> Iterator[Message]:
        with _caller(context) as caller:
            yield from (front.answer_each if method.client_streaming else front.follow)(method, incoming, caller)

    codec = GetMessageClass(method.input_type).FromString, GetMessageClass(method.output_type).SerializeToString
    if method.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream, *codec)
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, *codec)
    return grpc.unary_unary_rpc_method_handler(answer, *codec)


@contextmanager
def _caller(context: grpc.ServicerContext) -> Iterator[Caller]:
    headers = dict(context.invocation_metadata())
    caller = Caller(
        str(headers.get("authorization", "")),
        str(headers.get("x-request-id", "")),
        has_left=lambda: not context.is_active(),
        is_late=lambda: context.time_remaining() < DEADLINE_SLACK_SECONDS,
    )
    context.set_trailing_metadata(trailers := (("x-request-id", caller.request_id),))
    try:
        yield caller
    except CallError as error:
        status = rpc_status.to_status(_status(error, caller.request_id))
        context.set_trailing_metadata((*trailers, *status.trailing_metadata))
        context.abort(status.code, status.details)


def _status(error: CallError, request_id: str) -> Any:
    # The message travels twice in the trailers, of which clients take 8 KB, and a byte may be escaped as three.
    message = error.message.encode()[:1500].decode(errors="ignore")
    status = status_pb2.Status(code=error.code.value[0], message=message)
    status.details.add().Pack(details.RequestInfo(request_id=request_id))
    if error.field:
        status.details.add().Pack(details.BadRequest(field_violations=[{"field": error.field, "description": message}]))
    if error.code in (grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.UNAVAILABLE):
        status.details.add().Pack(details.RetryInfo(retry_delay={"seconds": RETRY_AFTER_SECONDS}))
    return status
