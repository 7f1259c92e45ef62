from dataclasses import replace
from types import SimpleNamespace

import pytest

from convene.settings import Settings
from graph.managed.server import ManagedServer
from tests.faults.homes import INSTITUTE, Home, write_records


@pytest.fixture(scope="package")
def one_home(tmp_path_factory):
    """A first start takes seconds, so the tests share a home, whose server they may kill."""
    settings = replace(Settings.from_environment(), home=tmp_path_factory.mktemp("faults") / "home", neo4j_uri=None)
    yield Home(settings)
    ManagedServer(settings).stop()


@pytest.fixture
def thorough(request):
    if request.config.getoption("--kill-points") == 1:
        pytest.skip("`make faults` runs it")


@pytest.fixture
def home(one_home):
    one_home.empty()
    return one_home


@pytest.fixture(scope="package")
def trained(one_home, tmp_path_factory):
    """The institute after one undisturbed training: its backup, and what it looked like."""
    folder = tmp_path_factory.mktemp("trained")
    one_home.empty()
    one_home.run("ingest", source := write_records(folder / "demo.jsonl", INSTITUTE), "--source=ours", "--snapshot")
    untrained = one_home.ranking()
    _, steps = one_home.run_doomed(["train", "--quick", "--force"])
    one_home.run("db", "backup", backup := folder / "backup.zip")
    found = SimpleNamespace(source=source, backup=backup, steps=steps, untrained=untrained)
    found.picture, found.ranking = one_home.picture(), one_home.ranking()
    assert found.ranking != untrained
    return found


@pytest.fixture
def institute(trained, home):
    """The home, holding that institute and its models."""
    home.run("db", "restore", trained.backup)
    return home
