"""A JSON server on a free loopback port, for stand-ins of outside services."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    body: dict | None


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


HANG_UP = Reply(None, 0)


class Loopback:
    """A subclass says how to `answer`. `faults` maps the number of a request, from 1, to the reply that it gets."""

    def __init__(self):
        self.requests = []
        self.faults = {}
        self._lock = threading.Lock()

    def __enter__(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                address = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Request(address.path, dict(parse_qsl(address.query)), headers, json.loads(body or "null"))
                with service._lock:
                    service.requests.append(request)
                    fault = service.faults.get(len(service.requests))
                reply = fault or service.answer(request)
                if reply is HANG_UP:
                    return
                content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for header in [("Content-Type", "application/json"), ("Content-Length", len(content)), *reply.headers]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = handle_any  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
