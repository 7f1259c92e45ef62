"""One real Neo4j for the whole run, and the ways to reach it."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import hypothesis
import pytest

from convene.settings import Settings
from graph.database import Database, connect
from graph.managed.jars import VERSION
from graph.managed.server import ManagedServer
from tests import commands

os.environ.setdefault("OMP_NUM_THREADS", "1")  # Tests run side by side, and idle threads would spin.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # No server lives long enough to gain from more.

hypothesis.settings.register_profile("convene", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("convene")


def pytest_addoption(parser):
    parser.addoption("--kill-points", type=int, default=1, help="at how many points of a command each victim is killed")
    parser.addoption("--soak-seconds", type=int, default=0, help="run the soak test for this long")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share slow fixtures run in one worker: those of a file, and those of the faults' one home.

    The latter take longest, so they start first.
    """
    items.sort(key=lambda item: "one_home" not in item.fixturenames)
    for item in items:
        item.add_marker(pytest.mark.xdist_group("one home" if "one_home" in item.fixturenames else str(item.path)))


def docker_answers():
    import docker

    try:
        with closing(docker.from_env(timeout=3)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


def own_home(home):
    """Settings for a managed server in `home`, with the jars that the user already has."""
    user = Settings.from_environment()
    return Settings(home=home, cache=user.cache, maven_mirror=user.maven_mirror)


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """Settings that name the shared server: a container where Docker answers, and a managed one elsewhere."""
    base = own_home(tmp_path_factory.mktemp("neo4j"))
    if kept_home := os.environ.get("CONVENE_TEST_HOME"):  # Its server stays up for the next run.
        base = own_home(Path(kept_home).expanduser() / os.environ.get("PYTEST_XDIST_WORKER", ""))
        server = ManagedServer(base)
        yield replace(base, neo4j_uri=server.start().uri, neo4j_password=server.auth[1])
    elif docker_answers():
        from testcontainers.community.neo4j import Neo4jContainer

        with Neo4jContainer(f"neo4j:{VERSION}") as container:
            yield replace(base, neo4j_uri=container.get_connection_url(), neo4j_password=container.password)
    else:
        server = ManagedServer(base)
        try:
            yield replace(base, neo4j_uri=server.start().uri, neo4j_password=server.auth[1])
        finally:
            server.stop()


@pytest.fixture(scope="session")
def fresh_settings(neo4j_server, tmp_path_factory):
    """Makes a new home and empties the shared graph. For fixtures that last longer than one test."""

    def make():
        with Database(neo4j_server) as database:
            database.write("MATCH (n) DETACH DELETE n")
        return replace(neo4j_server, home=tmp_path_factory.mktemp("home"))

    return make


@pytest.fixture
def settings(fresh_settings):
    return fresh_settings()


@pytest.fixture
def database(settings):
    with connect(settings) as database:
        yield database


@pytest.fixture
def managed_settings(tmp_path):
    """A home with a managed server of its own, not yet started. Slow, so only for what the shared one cannot show."""
    settings = own_home(tmp_path / "managed home")
    yield settings
    ManagedServer(settings).stop()


@pytest.fixture(scope="session")
def run_convene():
    return commands.run


@pytest.fixture
def convene(run_convene, settings):
    return lambda *arguments, **options: run_convene(settings, *arguments, **options)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the outside data in ../shared is absent")
    return folder
