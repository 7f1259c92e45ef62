"""What each address answers, and to whom."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from server.service.access import is_loopback
from server.service.failures import CallError
from server.service.front import CONVENE, DIRECTORY, Caller, Front
from server.service.validation import REQUEST_BYTES

PAGE = Path(__file__).with_name("page")
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
METHODS = {(service.name, method.name): method for service in (CONVENE, DIRECTORY) for method in service.methods}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
HTTP_STATUS = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.CANCELLED: 499,
    StatusCode.UNAVAILABLE: 503,
}


def application(front: Front) -> Starlette:
    routes = Routes(front)
    return Starlette(
        routes=[
            Route("/healthz", routes.health),
            Route("/metrics", routes.metrics),
            Route("/convene.v1.{service}/{method}", routes.call, methods=["POST"]),
            Route("/{name:path}", routes.file),
        ],
        exception_handlers={CallError: _refusal, ClientDisconnect: lambda *_: Response(status_code=499)},
    )


class Routes:
    def __init__(self, front: Front) -> None:
        self._front = front
        self._files = {path.name: path for path in PAGE.iterdir() if path.suffix in MEDIA_TYPES}
        # More threads than the queue holds, so that a request is refused there and does not wait here.
        self._threads = ThreadPoolExecutor(2 * front.capacity)

    async def health(self, _: Request) -> Response:
        is_serving = self._front.health.is_serving
        return PlainTextResponse("SERVING" if is_serving else "NOT_SERVING", 200 if is_serving else 503, HEADERS)

    async def metrics(self, request: Request) -> Response:
        self._admit(request)
        return Response(generate_latest(self._front.metrics.registry), headers=HEADERS, media_type=CONTENT_TYPE_LATEST)

    async def file(self, request: Request) -> Response:
        if not (path := self._files.get(request.path_params["name"] or "index.html")):
            raise CallError(StatusCode.NOT_FOUND, "There is no such page.")
        return Response(path.read_bytes(), headers=HEADERS, media_type=MEDIA_TYPES[path.suffix])

    async def call(self, request: Request) -> Response:
        if not (method := METHODS.get((request.path_params["service"], request.path_params["method"]))):
            raise CallError(StatusCode.NOT_FOUND, "There is no such call here. Batches and admin calls need gRPC.")
        self._admit(request)
        # Another site cannot send this type without the browser asking first, and nothing here says yes.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise CallError(StatusCode.INVALID_ARGUMENT, "Send JSON, with `Content-Type: application/json`.")
        body, left = await _body(request), threading.Event()
        caller = Caller(request.headers.get("authorization", ""), request.headers.get("x-request-id", ""), left.is_set)
        request.state.headers = HEADERS | {"X-Request-Id": caller.request_id}
        # Once the body is read, the only message left to come is that the client has gone.
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: left.set())
        try:
            answer = await asyncio.wrap_future(self._threads.submit(self._answer, method, body, caller))
        finally:
            leaving.cancel()
        return Response(answer, headers=request.state.headers, media_type="application/json")

    def _answer(self, method: MethodDescriptor, body: bytes, caller: Caller) -> str:
        try:
            request = json_format.Parse(body, GetMessageClass(method.input_type)())
        except (json_format.ParseError, UnicodeError) as error:
            raise CallError(StatusCode.INVALID_ARGUMENT, f"The request is not valid: {error!s:.500}") from error
        response = self._front.answer(method, request, caller)
        return json_format.MessageToJson(response, indent=None, always_print_fields_with_no_presence=True)

    def _admit(self, request: Request) -> None:
        """Without a token, only the address tells our page from a site whose name was pointed at this machine."""
        access, url = self._front.access, request.url
        is_ours = is_loopback(url.hostname or "") and request.headers.get("origin") in (
            None,
            f"{url.scheme}://{url.netloc}",
        )
        if not (access.reader_token or is_ours):
            raise CallError(StatusCode.PERMISSION_DENIED, "Without tokens, only pages of this address may call it.")
        access.admit(request.headers.get("authorization", ""))


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise CallError(StatusCode.INVALID_ARGUMENT, f"The request is over {REQUEST_BYTES >> 20} MB. Split it.")
    return bytes(body)


def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, CallError)
    failure = {"code": error.code.name, "message": error.message}
    return JSONResponse(failure, HTTP_STATUS.get(error.code, 500), getattr(request.state, "headers", HEADERS))
