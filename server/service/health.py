"""Follows the graph and the models, and says whether requests can be answered."""

import logging
import threading
from collections.abc import Callable

from convene.errors import ConveneError
from server.library import Library
from server.service.desk import Answerer
from server.service.telemetry import log, trace_of

CHECK_EVERY_SECONDS = 2


class Health:
    def __init__(self, library: Library, answerer: Answerer) -> None:
        self._library, self._answerer = library, answerer
        self.problem = "Starting."
        self.listeners: list[Callable[[bool], None]] = []
        self._stopping = threading.Event()
        self._reporting = threading.Lock()

    @property
    def is_serving(self) -> bool:
        return not self.problem

    def check(self) -> None:
        try:
            if self.problem and (neo4j := self._library.database.server):
                neo4j.revive()
            self._library.sync()
            self._answerer.prepare()
        except (ConveneError, OSError) as error:
            self._report(str(error))
        except Exception as error:
            self._report("The index or the models cannot be opened.", trace=trace_of(error))
        else:
            self._report("")

    def follow(self) -> None:
        while not self._stopping.wait(CHECK_EVERY_SECONDS):
            self.check()

    def stop(self) -> None:
        self._report("Stopping.")
        self._stopping.set()

    def _report(self, problem: str, **details: object) -> None:
        with self._reporting:
            if problem == self.problem or self._stopping.is_set():
                return
            self.problem = problem
            log("health", logging.WARNING if problem else logging.INFO, serving=not problem, problem=problem, **details)
            for listener in self.listeners:
                listener(self.is_serving)
