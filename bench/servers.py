"""The real command line and the real server, in processes of their own."""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from prometheus_client.parser import text_string_to_metric_families

from bench.timing import rate
from convene.client import Client
from convene.settings import Settings
from convene.v1 import convene_pb2 as pb

CONVENE = Path(sys.executable).with_name("convene")


def environment(settings: Settings) -> dict[str, str]:
    """Python may keep compiled modules, as it does for users."""
    variables = {f"CONVENE_{name.upper()}": str(value or "") for name, value in vars(settings).items()}
    return os.environ | variables | {"PYTHONDONTWRITEBYTECODE": ""}


def convene(settings: Settings, *arguments: object) -> None:
    subprocess.run([CONVENE, *map(str, arguments)], env=environment(settings), check=True, stdout=subprocess.DEVNULL)


@dataclass
class Server:
    settings: Settings
    pid: int
    address: str
    client: Client
    web: HTTPConnection

    def form_team(self, task: str) -> pb.FormTeamResponse:
        return self.client.form_team(pb.FormTeamRequest(task=task))

    def find_experts(self, task: str, top: int = 0) -> pb.FindExpertsResponse:
        return self.client.find_experts(pb.FindExpertsRequest(task=task, top=top))

    def post(self, request: Message) -> object:
        """As the web page does."""
        path = f"/convene.v1.ConveneService/{request.DESCRIPTOR.name.removesuffix('Request')}"
        self.web.request("POST", path, MessageToJson(request, indent=None), {"Content-Type": "application/json"})
        response = self.web.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {response.read().decode()}")
        return json.load(response)

    def warm_up(self, tasks: list[str]) -> None:
        rate(self.find_experts, tasks, at_once=4)
        rate(self.form_team, tasks[::3], at_once=4)

    def seconds(self) -> Counter[str]:
        """So far, by stage, and under "" in whole requests."""
        with closing(self.web):  # The server closes a connection that lies idle.
            self.web.request("GET", "/metrics")
            families = text_string_to_metric_families(self.web.getresponse().read().decode())
        seconds: Counter[str] = Counter()
        for sample in (sample for family in families for sample in family.samples):
            if sample.name in ("convene_stage_seconds_sum", "convene_request_seconds_sum"):
                seconds.update({sample.labels.get("stage", ""): sample.value})
        return seconds


@contextmanager
def running(settings: Settings) -> Iterator[Server]:
    command = [str(CONVENE), "serve", "--port=0", "--web-port=0", "--json"]
    with (
        (log := settings.home / "bench.log").open("w") as errors,
        subprocess.Popen(command, env=environment(settings), stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            if not (addresses := process.stdout and json.loads(process.stdout.readline() or "null")):
                raise RuntimeError(f"The server did not start. See {log}.")
            with Client(addresses["grpc"]) as client:
                web = HTTPConnection(urlsplit(addresses["web"]).netloc)
                yield Server(settings, process.pid, addresses["grpc"], client, web)
        finally:
            process.terminate()
