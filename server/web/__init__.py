"""The service over HTTP: the page, the readers' RPCs in JSON, health and metrics."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from convene.client import address_of
from convene.errors import ConveneError
from server.rpc import GRACE_SECONDS
from server.service.front import Front
from server.web.routes import application

USUAL_PORT = 8750


@contextmanager
def serving_web(front: Front, port: int | None) -> Iterator[str]:
    """Yields the page's address. Without a port, it takes the usual one if that is free, and any other if not."""
    host, tls = front.access.host, front.access.tls
    with _listener(host, port) as listener:
        # Connections inherit it. Without it, an answer's body waits for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        config = uvicorn.Config(
            application(front),
            ssl_certfile=tls and tls.certificate,
            ssl_keyfile=tls and tls.key,
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            lifespan="off",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="web")
        address = f"{'https' if tls else 'http'}://{address_of(host, listener.getsockname()[1])}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def _listener(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        address = address_of(host, port or 0)
        raise ConveneError(f"Cannot listen on {address}. Stop what uses it, or pass another --web-port.") from error
