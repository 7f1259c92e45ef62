"""The networks that are timed, each in up to three states of training.

In the folder of homes, NAME has a network's Neo4j, and NAME.split its history and held-out tasks. NAME.untrained,
NAME.quick and NAME.full are homes that use that Neo4j and hold only an index and models.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import psutil

from bench import generated
from bench.servers import Server, convene, running
from convene.settings import Settings
from graph.managed.server import ManagedServer

YARDSTICK = Path(__file__).parents[2] / "shared" / "yardstick"
NETWORKS = {"vis": "vis-future", "acl": "acl-future", "million": "million"}
UNTRAINED, QUICK, FULL = STATES = "untrained", "quick", "full"
GENERATED_TASKS = 3000


def yardstick(*arguments: object) -> str:
    return subprocess.run([YARDSTICK, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


class Network:
    def __init__(self, name: str, homes: Path, may_train: bool, scale: float) -> None:
        self.name, self._may_train, self._scale = name, may_train, scale
        self._settings = replace(Settings.from_environment(), home=homes / NETWORKS[name], neo4j_uri=None)
        self._neo4j = ManagedServer(self._settings)
        self._servers: dict[str, Server] = {}
        self._open = ExitStack()
        self.split = self._beside("split")

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Loads the network if no earlier run has. On leaving, it stops what it started."""
        with self._open:
            if not self._neo4j.running():
                self._open.callback(self._neo4j.stop)
            if not (self._settings.home / "index" / "current").exists():
                convene(self._settings, "ingest", self.history())
            self._neo4j.start()
            yield

    def count(self, usual: int) -> int:
        """A number of requests, for this run's length."""
        return max(round(usual * self._scale), 5)

    def tasks(self, usual: int) -> list[str]:
        """The next ones. None is in the network, and none comes again until all have been asked."""
        return list(islice(self._tasks, self.count(usual)))

    def states(self) -> list[str]:
        return [state for state in STATES if state == UNTRAINED or self._may_train or self._is_trained(state)]

    def home(self, state: str) -> Settings:
        settings = replace(
            self._settings,
            home=self._beside(state),
            neo4j_uri=self._neo4j.start().uri,
            neo4j_password=self._neo4j.auth[1],
        )
        if not settings.home.exists():
            shutil.copytree(self._settings.home / "index", settings.home / "index", copy_function=os.link)
        if state != UNTRAINED and not self._is_trained(state):
            convene(settings, "train", *["--quick"] * (state == QUICK))
        return settings

    def server(self, state: str) -> Server:
        """Warm, and with the default settings."""
        if state not in self._servers:
            server = self._open.enter_context(running(self.home(state)))
            server.warm_up(self.tasks(100 if self._servers else 1000))  # The first also warms Neo4j's compiler.
            self._servers[state] = server
        return self._servers[state]

    def memory(self, state: str) -> int:
        """The bytes that Neo4j and one server hold, with shared pages counted once."""
        server = psutil.Process(self.server(state).pid)
        processes = [psutil.Process(self._neo4j.start().pid), server, *server.children()]
        return sum(process.memory_full_info().pss for process in processes)

    @cached_property
    def _tasks(self) -> Iterator[str]:
        if self.name == "million":
            return cycle(generated.tasks(GENERATED_TASKS))
        with self.history().with_name("tasks.jsonl").open() as lines:
            return cycle([json.loads(line)["task"] for line in lines])

    def history(self) -> Path:
        if not (path := self.split / "history.jsonl").exists():
            self.split.mkdir(parents=True, exist_ok=True)
            generated.write(path) if self.name == "million" else yardstick("split", NETWORKS[self.name], self.split)
        return path

    def _beside(self, suffix: str) -> Path:
        return self._settings.home.with_suffix(f".{suffix}")

    def _is_trained(self, state: str) -> bool:
        return (self._beside(state) / "models" / "current").exists()
