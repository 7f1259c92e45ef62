"""Clients that keep asking, and note what they get."""

import threading
import time
from contextlib import contextmanager
from itertools import cycle, islice
from typing import NamedTuple

import grpc

from convene.client import Client
from convene.errors import ConveneError


class Outcome(NamedTuple):
    question: str
    asked: float
    seconds: float
    status: grpc.StatusCode
    answer: object


@contextmanager
def traffic(address, questions, clients, pause=0.0):
    """`questions` are named functions of a client. Yields the outcomes, a list that grows."""
    outcomes, is_over = [], threading.Event()

    def ask_on(number):
        with Client(address) as client:
            for name, ask in islice(cycle(questions.items()), number, None):
                asked = time.monotonic()
                try:
                    status, answer = grpc.StatusCode.OK, ask(client)
                except ConveneError as error:
                    status, answer = error.__cause__.code(), str(error)
                outcomes.append(Outcome(name, asked, time.monotonic() - asked, status, answer))
                if is_over.wait(pause):
                    return

    threads = [threading.Thread(target=ask_on, args=[number]) for number in range(clients)]
    for thread in threads:
        thread.start()
    try:
        yield outcomes
        assert all(thread.is_alive() for thread in threads)
    finally:
        is_over.set()
        for thread in threads:
            thread.join()


def answered(outcomes, since):
    return [outcome for outcome in outcomes if outcome.asked > since and outcome.status is grpc.StatusCode.OK]
