"""Java processes: how one is found and ended, and why it failed."""

import re
import time
from contextlib import suppress

import psutil

POLL_SECONDS = 0.05
FAILURE = re.compile(r"(?:Exception|Error): | ERROR ")


def is_marked(pid: int, marks: set[str]) -> bool:
    """By an argument. A process id alone proves nothing: ids are reused, and a home can be copied."""
    try:
        return not marks.isdisjoint(psutil.Process(pid).cmdline())
    except psutil.Error:
        return False


def end_marked(marks: set[str], grace_seconds: float) -> bool:
    """Returns, once they have let go of their files, whether there were any."""
    pids = [pid for pid in psutil.pids() if is_marked(pid, marks)]
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            process.terminate()
            deadline = time.monotonic() + grace_seconds
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(POLL_SECONDS)
    return bool(pids)


def root_cause(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip() and not line[0].isspace()]
    causes = [line for line in lines if FAILURE.search(line)]
    return FAILURE.split((causes or lines or ["it gave no reason"])[-1])[-1].rstrip(".")
