"""Puts the parts of a server together."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from cli.administration import Administration
from cli.answering import announcing
from convene.client import address_of
from server.pipeline import Pipeline
from server.rpc import serving_grpc
from server.service.access import Access
from server.service.desk import Answerer, Desk
from server.service.front import WAITING, Front
from server.service.workers import Workers
from server.web import serving_web


class Addresses(NamedTuple):
    grpc: str
    web: str


@contextmanager
def serving(
    pipeline: Pipeline, access: Access, port: int = 0, web_port: int | None = 0, workers: int = 1, queue: int = WAITING
) -> Iterator[Addresses]:
    """Yields once warm. On leaving it reports NOT_SERVING, takes no new calls, and lets those under way finish."""
    library = pipeline.library
    with ExitStack() as stack:
        answerer: Answerer = Desk(pipeline)
        if workers > 1:
            answerer = stack.enter_context(closing(Workers(library.settings, workers)))
        front = Front(library, answerer, stack.enter_context(closing(Administration(library))), access, queue)
        web = stack.enter_context(serving_web(front, web_port))
        ports = stack.enter_context(serving_grpc(front, port))
        stack.callback(front.health.stop)
        front.health.check()
        threading.Thread(target=front.health.follow, name="health", daemon=True).start()
        stack.enter_context(announcing(library.settings, ports.own, access.own_token))
        yield Addresses(address_of(access.host, ports.public), web)
