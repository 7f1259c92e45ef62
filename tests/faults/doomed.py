"""Runs a Convene command, and sends SIGKILL to it or to its Neo4j at a chosen step.

    python doomed.py LOG STEP VICTIM ARGUMENT...

A step is a moment at which something outside the process changes: a file of the home, a commit, a request to a model,
a new Java process. Unlike a moment on the clock, it can be hit again. Each is written to LOG.
STEP is its number, or some words of the first step that has them.
"""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from itertools import count

import psutil

BOLT_COMMIT = b"\x00\x02\xb0\x12\x00\x00"
FILE_EVENTS = {"open", "os.rename", "os.remove", "os.rmdir", "shutil.rmtree"}


def java_processes(home):
    mark = f"-Djava.io.tmpdir={home}{os.sep}neo4j{os.sep}"
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if any(word.startswith(mark) for word in process.info["cmdline"] or ())]


def kill_neo4j(home):
    for process in java_processes(home):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def watch(home, step):
    def on_event(event, arguments):
        path = str(arguments[0]) if event in FILE_EVENTS else ""
        is_read = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if path.startswith(home + os.sep) and not is_read and not path.endswith("lock"):
            step(re.sub(r"\d{5,}", "", f"{event} {path.removeprefix(home + os.sep)}"))

    def sending(send):
        def watched(connection, data, *flags):
            content = bytes(data)
            kind = "commit" if BOLT_COMMIT in content else "question" if b'"messages":' in content else ""
            if kind:
                step(f"before {kind}")
            sent = send(connection, data, *flags)
            if kind:
                step(f"during {kind}")
            return sent

        return watched

    def spawning(process, command, *arguments, spawn=subprocess.Popen.__init__, **options):
        spawn(process, command, *arguments, **options)
        if str(command[0]).endswith("java"):
            step(f"java {next(word for word in command if word.startswith('org.neo4j.'))}")

    sys.addaudithook(on_event)
    socket.socket.send, socket.socket.sendall = sending(socket.socket.send), sending(socket.socket.sendall)
    subprocess.Popen.__init__ = spawning


def main(log, fatal_step, victim, *arguments):
    home, steps, numbers = os.environ["CONVENE_HOME"], os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), count()

    def step(description):
        os.write(steps, f"{description}\n".encode())
        if (str(next(numbers)) == fatal_step) if fatal_step.isdigit() else (fatal_step in description):
            kill_neo4j(home) if victim == "neo4j" else signal.raise_signal(signal.SIGKILL)

    watch(home, step)
    sys.argv[1:] = arguments
    from cli.app import main as convene

    convene()


if __name__ == "__main__":
    main(*sys.argv[1:])
