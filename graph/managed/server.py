"""Starts, finds and stops a home's Neo4j. It outlives the command that started it."""

import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from convene.errors import DISK_IS_FULL, UnavailableError
from convene.settings import Settings
from graph import browser
from graph.managed import jars, java, password
from graph.managed.configuration import HOST, java_command, neo4j_conf
from graph.managed.store import Store

START_SECONDS = 300
STOP_SECONDS = 60
LEAST_FREE_BYTES = 20 * 2**20
PANIC = re.compile("Could not append transaction|Failed to apply transaction|needs to be restarted")


@dataclass(frozen=True)
class State:
    bolt_port: int = 0
    http_port: int = 0
    pid: int | None = None
    """Set once the server answers."""

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.bolt_port}"

    @property
    def browser_url(self) -> str:
        return f"http://{HOST}:{self.http_port}/{browser.ENTRANCE}?dbms=bolt://{password.USER}@{HOST}:{self.bolt_port}"


class ManagedServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.home.resolve() / "neo4j"
        self.password_file = self.folder / "password"
        self._state_file = self.folder / "state.json"
        self._wanted = self.folder / "wanted"  # From a start until it is stopped on purpose.
        self._log = self.folder / "console.log"
        self._data = self.folder / "data"
        self._store, self._scratch = Store(self.folder), self.folder / "scratch"
        self._server_mark = f"--home-dir={self.folder}"
        self._importer_mark = f"-Djava.io.tmpdir={self._scratch / 'tmp'}"

    @property
    def auth(self) -> tuple[str, str]:
        return password.USER, self.password_file.read_text().strip()

    @property
    def has_store(self) -> bool:
        """Whether a whole graph, even an empty one, has been made."""
        return self._store.exists

    def running(self) -> State | None:
        state = self._state()
        return state if state.pid and java.is_marked(state.pid, {self._server_mark}) else None

    def start(self) -> State:
        """Returns when the server answers, at once if it already does."""
        if (state := self.running()) and self.password_file.exists():
            return state
        with self._lock():
            return self._start()

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        if not self.folder.exists():
            return False
        with self._lock():
            self._wanted.unlink(missing_ok=True)
            return self._stop()

    def revive(self) -> None:
        """Starts it again if it died, or if a command died while restarting it."""
        if self._wanted.exists() and not self.running():
            with self._lock():
                if self._wanted.exists():
                    self._start()

    def stop_if_broken(self, failure: str) -> None:
        """After one failed write, Neo4j refuses all others until it is restarted, which the next command does."""
        is_broken = PANIC.search(failure) or ("unavailable" in failure and self._is_disk_full())
        if is_broken and (state := self.running()):
            with self._lock():
                if self.running() == state:
                    self._stop(grace_seconds=0)  # It would never finish shutting down.
            raise self._failure(f"Neo4j could not write its files. See {self.folder / 'logs'}, then try again.")

    def import_store(self, arguments: Sequence[str]) -> None:
        """Replaces the graph by what `neo4j-admin database import full ARGUMENTS` builds, or leaves it as it was."""
        with self._lock():
            self._stop()
            try:
                self._build_store(["database", "import", "full", "neo4j", "--verbose", *arguments])
            finally:
                self._start()

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock

        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            yield

    def _start(self) -> State:
        if self.password_file.exists() and (state := self.running()):
            return state
        self._stop()  # A command that died while starting may have left a server behind.
        *class_path, browser_jar = jars.fetch(self._settings, jars.pinned())
        browser.install(browser_jar, self.folder)
        command = _java(self.folder, class_path, "org.neo4j.server.CommunityEntryPoint")
        self._store.prepare()
        new_password = None if self.password_file.exists() else password.generate(self._data)
        last = self._state()
        state = State(*_free_ports(last.bolt_port, last.http_port))
        conf = _write_conf(self.folder, state)
        with self._log.open("w") as log:
            process = subprocess.Popen(
                [*command, self._server_mark, f"--config-dir={conf}", "--console-mode"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie under a long-lived parent.
        self._await_start(process)
        self._store.count_as_made()
        if new_password:
            _write(self.password_file, new_password)
        self._wanted.touch()
        return self._save(replace(state, pid=process.pid))

    def _await_start(self, process: subprocess.Popen[bytes]) -> None:
        from convene.progress import progress

        deadline = time.monotonic() + START_SECONDS
        with progress("Starting Neo4j"):
            # On a full disk, Neo4j can try for ever to unpack its Browser.
            while process.returncode is None and time.monotonic() < deadline and not self._is_disk_full():
                if b" Started." in self._log.read_bytes():
                    return
                time.sleep(java.POLL_SECONDS)
        process.kill()
        cause = java.root_cause(self._log.read_text(errors="replace"))
        raise self._failure(f"Neo4j did not start: {cause}. See {self._log}, then try again.")

    def _stop(self, grace_seconds: float = STOP_SECONDS) -> bool:
        """Also ends and clears away an import whose command was killed."""
        with suppress(OSError):  # A full disk must not keep it running.
            self._save(replace(self._state(), pid=None))
        was_running = java.end_marked({self._server_mark, self._importer_mark}, grace_seconds)
        shutil.rmtree(self._scratch, ignore_errors=True)
        return was_running

    def _build_store(self, arguments: list[str]) -> None:
        """Builds in a scratch home, so that only a whole store is ever named the next one."""
        scratch, class_path = self._scratch, jars.fetch(self._settings, jars.pinned())
        conf = _write_conf(scratch, self._state())
        try:
            result = subprocess.run(
                [*_java(scratch, class_path, "org.neo4j.cli.AdminTool"), *arguments],
                cwd=scratch,
                env=os.environ | {"NEO4J_HOME": str(scratch), "NEO4J_CONF": str(conf)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            if result.returncode:
                cause = java.root_cause(result.stdout)
                raise self._failure(f"Neo4j's importer failed: {cause}. The graph is unchanged.")
            self._store.offer(scratch)
        finally:
            shutil.rmtree(scratch)

    def _failure(self, message: str) -> UnavailableError:
        """Neo4j has many words for a full disk, and no room to log them."""
        return UnavailableError(DISK_IS_FULL if self._is_disk_full() else message)

    def _is_disk_full(self) -> bool:
        return shutil.disk_usage(self.folder).free < LEAST_FREE_BYTES

    def _state(self) -> State:
        try:
            stored = json.loads(self._state_file.read_text())
            return State(stored["bolt_port"], stored["http_port"], stored["pid"])
        except (FileNotFoundError, ValueError):
            return State()

    def _save(self, state: State) -> State:
        _write(self._state_file, json.dumps(asdict(state)))
        return state


def _write(path: Path, text: str) -> None:
    from convene.shelf import replacing

    with replacing(path) as file:
        file.write(text.encode())


def _java(home: Path, class_path: list[Path], main_class: str) -> list[str]:
    temporary = home / "tmp"  # Browser is unpacked here, and a killed server leaves it behind.
    shutil.rmtree(temporary, ignore_errors=True)
    temporary.mkdir(exist_ok=True)
    return java_command(class_path, main_class, temporary)


def _write_conf(home: Path, state: State) -> Path:
    conf = home / "conf"
    conf.mkdir(parents=True, exist_ok=True)
    (conf / "neo4j.conf").write_text(neo4j_conf(state.bolt_port, state.http_port))
    return conf


def _free_ports(*preferred: int) -> list[int]:
    """Keeps the last ports where they are still free, so that bookmarks and open clients go on working."""
    with ExitStack() as held:
        ports = []
        for port in preferred:
            try:
                listener = socket.create_server((HOST, port))
            except OSError:
                listener = socket.create_server((HOST, 0))
            ports.append(held.enter_context(listener).getsockname()[1])
        return ports
