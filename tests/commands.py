"""The real command line, in processes of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from convene.client import AdminClient

CONVENE = Path(sys.executable).with_name("convene")
ADMIN_TOKEN = "admin-token-0123456789"


def environment(settings):
    return os.environ | {f"CONVENE_{name.upper()}": str(value or "") for name, value in vars(settings).items()}


def run(settings, *arguments, check=True, env=None, program=(CONVENE,), **options):
    """It must succeed, unless `check=False`."""
    command = [*map(str, program), *map(str, arguments)]
    result = subprocess.run(command, env=environment(settings) | (env or {}), capture_output=True, text=True, **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert not (check and result.returncode), result.stderr
    return result


@contextmanager
def serve(settings, log, *options):
    """`convene serve`, with an admin's client. It must still be up at the end, and then stop cleanly."""
    command = [CONVENE, "serve", "--port=0", "--web-port=0", "--json", *options]
    env = environment(settings) | {"CONVENE_ADMIN_TOKEN": ADMIN_TOKEN}
    with log.open("w") as errors, subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=errors) as process:
        try:
            addresses = json.loads(process.stdout.readline() or "null")
            assert addresses, log.read_text()
            with AdminClient(addresses["grpc"], timeout=600, token=ADMIN_TOKEN) as client:
                yield SimpleNamespace(client=client, settings=settings, pid=process.pid, log=log, **addresses)
            assert process.poll() is None, log.read_text()
            process.terminate()
            assert process.wait(60) == 0
        finally:
            process.kill()
