"""Starting a server takes seconds, so these tests share one, and each leaves it running."""

import json
import shutil
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import httpx
import psutil
import pytest

from convene.errors import ConveneError, UnavailableError
from convene.settings import Settings
from graph.browser import ready_queries
from graph.database import connect
from graph.managed.server import ManagedServer

IDS = "MATCH (e:Expert) RETURN collect(e.id)"


@pytest.fixture(scope="module")
def home(tmp_path_factory, run_convene):
    """A home whose first start was killed half-way, and which two commands then started at once."""
    settings = replace(Settings.from_environment(), home=tmp_path_factory.mktemp("a home ü"), neo4j_uri=None)
    server = ManagedServer(settings)
    try:
        with ThreadPoolExecutor() as pool:
            first = pool.submit(server.start)
            while not (first.done() or (server.folder / "data/databases/neo4j/neostore").exists()):
                time.sleep(0.005)
            kill(server)
            assert "did not start" in str(first.exception())
            starts = list(pool.map(lambda _: run_convene(settings, "db", "start", "--json"), range(2)))
        with connect(settings) as database:
            yield SimpleNamespace(settings=settings, server=server, starts=starts, database=database)
    finally:
        server.stop()


@pytest.fixture
def database(home):
    home.database.write("MATCH (e:Expert) DELETE e")
    home.database.write("CREATE (:Expert {id: 'kept'})")
    return home.database


def processes(server):
    return [p for p in psutil.process_iter(["cmdline"]) if f"--home-dir={server.folder}" in (p.info["cmdline"] or ())]


def kill(server):
    (process,) = processes(server)
    process.kill()
    while processes(server):
        time.sleep(0.005)


def test_two_commands_at_once_share_one_server(home):
    assert [json.loads(start.stdout)["uri"] for start in home.starts] == [home.server.running().uri] * 2
    assert [process.pid for process in processes(home.server)] == [home.server.running().pid]


def test_it_uses_two_loopback_ports_and_no_other(home):
    state = home.server.running()
    sockets = psutil.Process(state.pid).net_connections("inet")
    assert {tuple(s.laddr) for s in sockets} == {("127.0.0.1", state.bolt_port), ("127.0.0.1", state.http_port)}


def test_the_password_is_needed_and_only_its_owner_can_read_it(home):
    password = home.server.auth[1]
    process = psutil.Process(home.server.running().pid)

    assert stat.S_IMODE(home.server.password_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(home.server.folder.stat().st_mode) == 0o700
    assert password not in f"{process.cmdline()} {process.environ()} {home.starts}"
    with pytest.raises(ConveneError, match="refused the user name or password"):
        connect(replace(home.settings, neo4j_uri=home.server.running().uri, neo4j_password="neo4j"))


def test_browse_opens_a_page_with_the_ready_queries_that_may_load_nothing_from_other_hosts(home, run_convene):
    state = home.server.running()
    opened = run_convene(home.settings, "db", "browse", env={"BROWSER": "echo opened %s"}).stdout
    assert f"opened {state.browser_url}" in opened

    with httpx.Client(base_url=f"http://127.0.0.1:{state.http_port}/browser/", trust_env=False) as client:
        assert "convene.js" in client.get(state.browser_url).text
        assert client.get("convene.json").json()["queries"] == ready_queries()
        policy = client.get("").headers["Content-Security-Policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    bolt = f"127.0.0.1:{state.bolt_port}"
    assert policy.startswith("default-src 'self';")
    assert sources <= {"'self'", "'none'", "'unsafe-inline'", "data:", f"ws://{bolt}", f"http://{bolt}"}


def test_a_copied_home_does_not_take_the_server_for_its_own(home, tmp_path):
    shutil.copytree(home.server.folder, tmp_path / "neo4j", ignore=shutil.ignore_patterns("data", "web", "tmp"))
    copy = ManagedServer(replace(home.settings, home=tmp_path))

    assert copy.running() is None
    assert not copy.stop()
    assert home.server.running()


def test_it_recovers_from_kill_9_on_the_same_ports(home, database, run_convene):
    before = home.server.running()
    kill(home.server)

    assert "kept" in run_convene(home.settings, "cypher", IDS).stdout
    assert replace(home.server.running(), pid=before.pid) == before
    database.write("CREATE (:Expert {id: 'later'})")  # Over connections that the kill has cut.
    assert sorted(database.read(IDS)[0][0]) == ["kept", "later"]


def test_a_client_follows_it_to_a_new_port_after_a_stop(home, database, run_convene):
    before = home.server.running()
    assert json.loads(run_convene(home.settings, "db", "stop", "--json").stdout) == {"stopped": True}
    assert processes(home.server) == []

    with socket.create_server(("127.0.0.1", before.bolt_port)):
        with pytest.raises(UnavailableError, match="convene db start"):
            database.read(IDS)
        after = home.server.start()
    assert (after.bolt_port != before.bolt_port, after.http_port) == (True, before.http_port)
    assert database.read(IDS)[0][0] == ["kept"]


def test_a_bulk_import_replaces_the_graph_whole_or_not_at_all(database, tmp_path):
    nodes = tmp_path / "experts.csv"
    nodes.write_text("id:ID\nnew\nnew\n")
    with pytest.raises(ConveneError, match=r"more than once.*unchanged"):
        database.bulk_import([f"--nodes=Expert={nodes}"])
    assert database.read(IDS)[0][0] == ["kept"]

    nodes.write_text("id:ID\nnew\n")
    database.bulk_import([f"--nodes=Expert={nodes}"])
    assert database.read(IDS)[0][0] == ["new"]
    with pytest.raises(ConveneError, match="already exists"):
        database.write("CREATE (:Expert {id: 'new'})")


def test_a_crash_while_swapping_stores_and_a_lost_password_lose_no_data(home, database):
    """Stands last, since the shared connection keeps the old password."""
    old_password = home.server.auth[1]
    home.server.stop()
    store = home.server.folder / "data" / "databases" / "neo4j"
    shutil.copytree(store, home.server.folder / "next-store")
    (store / "neostore.nodestore.db").unlink()
    home.server.password_file.unlink()

    with connect(home.settings) as recovered:
        assert recovered.read(IDS)[0][0] == ["kept"]
    assert home.server.auth[1] != old_password
