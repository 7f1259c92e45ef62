"""Each example client, built from the proto alone, against a live server."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cli.answering import open_pipeline
from cli.serving import serving
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK, records
from etl.ingest import ingest
from server.service.access import Access

ROOT = Path(__file__).parents[1]
TOKEN = "reader-token-0123456789"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# The toolchain, the build, and the program.
EXAMPLES = {
    "go": ("go", "buf generate && go build -o client", ["./client"]),
    "node": ("npm", "npm install --no-audit --no-fund", ["node", "team.mjs"]),
    "java": ("mvn", "mvn -q -B compile", ["java", "-cp", f"target/classes{os.pathsep}target/dependency/*", "Example"]),
}


def run(command, folder, **options):
    variables = os.environ | {"PATH": PATH, "CONVENE_READER_TOKEN": TOKEN}
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """In a copy, and all at once, since much of the time goes to downloads."""
    copy = tmp_path_factory.mktemp("examples")
    for name in ("examples", "proto"):
        shutil.copytree(ROOT / name, copy / name)

    def build(language):
        run(EXAMPLES[language][1], folder := copy / "examples" / language, shell=True)
        return folder

    with ThreadPoolExecutor() as threads:
        yield {name: threads.submit(build, name) for name, (tool, *_) in EXAMPLES.items() if shutil.which(tool)}


@pytest.fixture(scope="module")
def live(fresh_settings):
    with open_pipeline(settings := fresh_settings()) as pipeline:
        ingest(pipeline.database, settings, records())
        with serving(pipeline, Access(reader_token=TOKEN)) as addresses:
            yield addresses.grpc, pipeline.form_team(pb.FormTeamRequest(task=TASK, size=3)).teams[0]


@pytest.mark.parametrize("language", EXAMPLES)
def test_it_prints_the_best_team(language, builds, live):
    tool, _, program = EXAMPLES[language]
    if language not in builds:
        pytest.skip(f"{tool} is not on the PATH")
    address, team = live
    printed = run([*program, address, TASK], builds[language].result())
    assert [line.split("\t")[0] for line in printed.splitlines()] == [member.id for member in team.members]
