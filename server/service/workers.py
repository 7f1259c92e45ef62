"""Answers readers' requests in several processes, each with a pipeline of its own.

One process takes every connection and hands each request to whichever worker is free. So there is one queue and one
set of metrics, and a single client's requests spread over all workers.
"""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import c_bool
from functools import cache
from multiprocessing.connection import Connection
from typing import cast

from google.protobuf.message import Message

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

# A fork would copy the threads' locks of gRPC and torch in whatever state they are.
processes = multiprocessing.get_context("spawn")


class Workers:
    def __init__(self, settings: Settings, count: int) -> None:
        self.at_once = count
        self._all = [_Worker(settings, threads=max(1, (os.cpu_count() or 1) // count)) for _ in range(count)]
        self._idle: queue.Queue[_Worker] = queue.Queue()
        for worker in self._all:
            self._idle.put(worker)

    def answer(self, method: str, request: Message) -> Message:
        with self._lent(wait=True) as worker:
            return cast(Message, worker.run("answer", method, request))

    def prepare(self) -> None:
        """Leaves out the busy ones: a request opens what is newest by itself."""
        for _ in self._all:
            with suppress(queue.Empty), self._lent(wait=False) as worker:
                worker.run("prepare")

    def close(self) -> None:
        for worker in self._all:
            worker.stop()

    @contextmanager
    def _lent(self, wait: bool) -> Iterator["_Worker"]:
        worker = self._idle.get(block=wait)
        try:
            yield worker
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, settings: Settings, threads: int) -> None:
        self._settings, self._threads = settings, threads
        self._changing, self._is_stopped = threading.Lock(), False
        self._start()

    def run(self, action: str, *arguments: object) -> object:
        watch = current_watch() or Watch(lambda: False)
        if not self._process.is_alive():
            self._replace()
        self._abandoned.value = False
        try:
            self._pipe.send((action, arguments))
            while not self._pipe.poll(LOOK_EVERY_SECONDS):
                self._abandoned.value = watch.is_abandoned()
            outcome, seconds = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._replace()
            raise UnavailableError("A worker process died, perhaps for lack of memory. Try again.") from error
        watch.seconds |= seconds
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def stop(self) -> None:
        self._is_stopped = True
        self._replace()

    def _replace(self) -> None:
        with self._changing:
            self._process.kill()
            self._process.join()
            if not self._is_stopped:
                self._start()

    def _start(self) -> None:
        self._pipe, theirs = processes.Pipe()
        self._abandoned = processes.RawValue(c_bool)
        self._process = processes.Process(target=_work, args=(self._settings, self._threads, theirs, self._abandoned))
        self._process.start()
        theirs.close()


def _work(settings: Settings, threads: int, pipe: Connection, abandoned: c_bool) -> None:
    # Ctrl-C reaches the whole process group, and the requests under way must still finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    desk = cache(lambda: Desk(Pipeline(Library(connect(settings), settings))))
    with suppress(EOFError, ConnectionError):
        while True:
            action, arguments = pipe.recv()
            with watched(watch := Watch(lambda: abandoned.value)):
                try:
                    outcome = getattr(desk(), action)(*arguments)
                except (ConveneError, CallError, AbandonedError) as error:
                    outcome = error
                except Exception as error:
                    outcome = WorkerBugError(*trace_of(error))
            pipe.send((outcome, watch.seconds))
