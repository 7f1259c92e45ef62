"""Each mishap gives one clear message, and loses nothing."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from convene.shelf import Shelf
from etl.demo import TASK, records
from graph.database import Database
from graph.managed.server import ManagedServer
from tests.commands import CONVENE, serve
from tests.faults.doomed import kill_neo4j
from tests.faults.homes import EXPERTS, INSTITUTE, Home, scores, write_records


def largest_file(home, shelf):
    return max(Shelf(home.folder / shelf).current().rglob("*"), key=lambda path: path.stat().st_size * path.is_file())


def flip(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 0x40
    file.write_bytes(data)


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def test_damaged_or_newer_models(institute, trained):
    weights, manifest = (
        largest_file(institute, "models"),
        Shelf(institute.folder / "models").current() / "manifest.json",
    )

    def renumber(file):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 99}))

    for file, damage, cause in [(weights, flip, "damaged"), (weights, cut, "damaged"), (manifest, renumber, "newer")]:
        whole = file.read_bytes()
        damage(file)
        assert cause in institute.refusal("experts", TASK)
        file.write_bytes(whole)

    cut(manifest)
    assert "damaged" in institute.ask("status")["models"]["error"]
    assert not institute.ask("db", "backup", institute.folder / "backup.zip")["models"]
    institute.run("person", "edit", INSTITUTE[0].authors[0].id, "--biography=Changes need no models.")
    institute.run("db", "restore", trained.backup, "--replace")
    assert institute.ask("status")["models"]["recipe"] == "quick"
    assert institute.ranking() == trained.ranking


def test_what_is_derived_is_made_again_when_it_is_damaged(institute, trained):
    institute.run("refresh")
    institute.ranking()
    for path in institute.folder.rglob("*"):
        if path.is_file() and not {"neo4j", "models"} & set(path.parts) and path.name != "current":
            cut(path)

    assert institute.ranking() == trained.ranking
    assert institute.ask("refresh")["runs"][0]["summary"]["unchanged"] == len(INSTITUTE)


def test_a_newer_schema_a_wrong_password_and_a_port_in_use(institute, trained, tmp_path):
    file = write_records(tmp_path / "more.jsonl", records()[-5:])
    with Database(institute.settings) as database:
        database.write("MATCH (network:Network) SET network.schema = network.schema + 1")
        assert "Upgrade Convene" in institute.refusal("ingest", file)
        assert "Upgrade Convene" in institute.refusal("db", "restore", trained.backup, "--replace")
        database.write("MATCH (network:Network) SET network.schema = network.schema - 1")

    uri = ManagedServer(institute.settings).running().uri
    stranger = Home(replace(institute.settings, neo4j_uri=uri, neo4j_password="not-the-password"))
    assert "CONVENE_NEO4J_PASSWORD" in stranger.refusal("ingest", file)

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in institute.refusal("serve", f"--port={port}", "--web-port=0", "--workers=1")
        assert "--web-port" in institute.refusal("serve", "--port=0", f"--web-port={port}", "--workers=1")
    assert institute.picture() == trained.picture


def test_a_server_keeps_its_models_when_damaged_ones_are_published(institute, trained, tmp_path):
    with serve(institute.settings, tmp_path / "log", "--workers=1") as server:
        shelf = Shelf(institute.folder / "models")
        with shelf.publishing() as folder:
            shutil.copytree(shelf.current(), folder, dirs_exist_ok=True)
            cut(folder / "manifest.json")
        with suppress(Exception):
            server.client.get_status()  # Makes it look at once.
        assert scores(server.client.find_experts(EXPERTS)) == trained.ranking


def test_no_network_at_the_first_start(managed_settings, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        home = Home(replace(managed_settings, cache=tmp_path / "cache", maven_mirror=mirror))
        message = home.refusal("ingest", write_records(tmp_path / "papers.jsonl", INSTITUTE))
    assert "The first start needs the network" in message


@contextmanager
def small_disk(folder):
    """A file system in memory, which only the processes of a namespace see. Yields how to run a program there."""
    script = f'mount -t tmpfs -o size=200m none "{folder}" && echo mounted && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("a small disk needs Linux's unshare and nsenter")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not make a mount namespace")
        yield ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]


def test_a_full_disk(thorough, managed_settings, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    home, more = Home(replace(managed_settings, home=disk / "home")), write_records(tmp_path / "more", records())
    with small_disk(disk) as inside:
        there = {"program": [*inside, CONVENE]}

        def counted():
            return json.loads(home.run("status", "--json", **there).stdout)["papers"]

        try:
            home.run("ingest", write_records(tmp_path / "first", INSTITUTE), **there)
            subprocess.run([*inside, "dd", "if=/dev/zero", f"of={disk}/filler", "bs=1M"], capture_output=True)
            for command in (
                ["db", "backup", disk / "backup"],
                ["ingest", more],
                ["person", "forget", "demo-001", "--yes"],
            ):
                assert "disk is full" in home.refusal(*command, **there)

            subprocess.run([*inside, "rm", disk / "filler"], check=True)
            assert counted() == len(INSTITUTE)
            home.run("ingest", more, **there)
            assert counted() == len(records())
        finally:
            kill_neo4j(home.folder)
