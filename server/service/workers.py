"""Answers readers' requests in several processes, each with a pipeline of its own.

One process takes every connection and hands each request to whichever worker is free. So there is one queue and one
set of metrics, and a single client's requests spread over all workers.
"""

import multiprocessing
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import c_bool
from functools import cache, partial
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from google.protobuf.message import Message

from convene.cores import CORES
from convene.errors import ConveneError, UnavailableError
from convene.settings import Settings
from convene.stages import AbandonedError, Watch, current_watch, watched
from graph.database import connect
from server.library import Library
from server.pipeline import Pipeline
from server.service.desk import Desk
from server.service.failures import CallError
from server.service.line import LOOK_EVERY_SECONDS
from server.service.telemetry import WorkerBugError, trace_of

Result = TypeVar("Result")
USUAL_WORKERS = min(CORES + 1, 4)
"""One more than the cores, since each waits for Neo4j part of the time. Each also takes memory for its models."""

# A fork would copy the locks of gRPC's threads in whatever state they are.
processes = multiprocessing.get_context("spawn")


class Workers:
    def __init__(self, settings: Settings, count: int) -> None:
        self.at_once = count
        self._all = [_Worker(settings) for _ in range(count)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # The latest to work has the warmest caches.
        for worker in self._all:
            self._idle.put(worker)

    def answer(self, method: str, request: Message) -> Message:
        return self.run(partial(Desk.answer, method=method, request=request))

    def run(self, job: Callable[[Desk], Result]) -> Result:
        """At the desk of the first worker to be free. The job and its result must pickle."""
        worker = self._idle.get()
        try:
            return worker.living().requests.run(job)
        finally:
            self._idle.put(worker)

    def prepare(self) -> None:
        with ThreadPoolExecutor(self.at_once) as threads:
            list(threads.map(lambda worker: worker.living().upkeep.run(Desk.prepare), self._all))

    def close(self) -> None:
        for worker in self._all:
            worker.stop()


class _Lane:
    """Has one thread of a worker do one job at a time."""

    def __init__(self) -> None:
        self._pipe, theirs = processes.Pipe()
        self._abandoned = processes.RawValue(c_bool)
        self._in_use = threading.Lock()
        self.far_end = theirs, self._abandoned
        self.is_broken = False

    def run(self, job: Callable[[Desk], Result]) -> Result:
        watch = current_watch() or Watch(lambda: False)
        with self._in_use:
            self._abandoned.value = False
            try:
                self._pipe.send(job)
                while not self._pipe.poll(LOOK_EVERY_SECONDS):
                    self._abandoned.value = watch.is_abandoned()
                outcome, seconds = self._pipe.recv()
            except (EOFError, OSError) as error:
                self.is_broken = True
                raise UnavailableError("A worker process died, perhaps for lack of memory. Try again.") from error
        watch.seconds |= seconds
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Result, outcome)


class _Worker:
    """A process with two lanes, so that it goes on answering while it opens a new index or new models."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._changing, self._is_stopped = threading.Lock(), False
        self._start()

    def living(self) -> "_Worker":
        """Replaces the process if it has died."""
        with self._changing:
            is_dead = self.requests.is_broken or self.upkeep.is_broken or not self._process.is_alive()
            if is_dead and not self._is_stopped:
                self._kill()
                self._start()
        return self

    def stop(self) -> None:
        with self._changing:
            self._is_stopped = True
            self._kill()

    def _kill(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        self.requests, self.upkeep = _Lane(), _Lane()
        ends = self.requests.far_end, self.upkeep.far_end
        self._process = processes.Process(target=_work, args=(self._settings, *ends))
        self._process.start()
        for pipe, _ in ends:
            pipe.close()


def _work(settings: Settings, requests: tuple[Connection, c_bool], upkeep: tuple[Connection, c_bool]) -> None:
    # Ctrl-C reaches the whole process group, and the requests under way must still finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    opened, opening = cache(lambda: Desk(Pipeline(Library(connect(settings), settings)))), threading.Lock()

    def desk() -> Desk:
        with opening:
            return opened()

    threading.Thread(target=_serve, args=(desk, *upkeep), daemon=True).start()
    _serve(desk, *requests)


def _serve(desk: Callable[[], Desk], pipe: Connection, abandoned: c_bool) -> None:
    with suppress(EOFError, ConnectionError):
        while True:
            job = pipe.recv()
            with watched(watch := Watch(lambda: abandoned.value)):
                try:
                    outcome = job(desk())
                except (ConveneError, CallError, AbandonedError) as error:
                    outcome = error
                except Exception as error:
                    outcome = WorkerBugError(*trace_of(error))
            pipe.send((outcome, watch.seconds))
