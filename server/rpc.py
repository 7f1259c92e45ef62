"""The pipeline over gRPC, with health checks and reflection."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TypeVar, cast

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from convene.client import STATUS_OF_ERROR
from convene.errors import ConveneError
from convene.v1 import convene_pb2 as pb
from convene.v1.convene_pb2_grpc import ConveneServiceServicer, add_ConveneServiceServicer_to_server
from server.pipeline import Pipeline

SERVICE = pb.DESCRIPTOR.services_by_name["ConveneService"].full_name
THREADS = 8
GRACE_SECONDS = 10

Request = TypeVar("Request")
Response = TypeVar("Response")


def _handler(answer: Callable[[Request], Response]) -> Callable[[Request, grpc.ServicerContext], Response]:
    def handle(request: Request, context: grpc.ServicerContext) -> Response:
        try:
            return answer(request)
        except ConveneError as error:
            status = next(status for kind, status in STATUS_OF_ERROR.items() if isinstance(error, kind))
            context.abort(status, str(error))

    return handle


@contextmanager
def serving(pipeline: Pipeline, host: str, port: int) -> Iterator[int]:
    """Yields the port, which is a free one if 0 was asked for."""
    # By default gRPC would share a port that another server holds, and split the requests with it.
    server = grpc.server(ThreadPoolExecutor(THREADS), options=[("grpc.so_reuseport", 0)])
    servicer = SimpleNamespace(
        FormTeam=_handler(pipeline.form_team),
        FindExperts=_handler(pipeline.find_experts),
        GetExpert=_handler(pipeline.get_expert),
        FindPeople=_handler(pipeline.find_people),
        ScoreTeam=_handler(pipeline.score_team),
        ReplaceMember=_handler(pipeline.replace_member),
        Explain=_handler(pipeline.explain),
        CheckConflicts=_handler(pipeline.check_conflicts),
        AssignPanels=_handler(pipeline.assign_panels),
    )
    add_ConveneServiceServicer_to_server(cast(ConveneServiceServicer, servicer), server)
    checks = health.HealthServicer()
    checks.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    try:
        port = server.add_insecure_port(f"{host}:{port}")
    except RuntimeError as error:
        raise ConveneError(f"Cannot listen on {host}:{port}. Stop what uses it, or pass another --port.") from error
    server.start()
    try:
        yield port
    finally:
        checks.enter_graceful_shutdown()
        server.stop(GRACE_SECONDS).wait()
