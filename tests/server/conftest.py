import pytest

from convene.client import Client
from etl.demo import records
from etl.ingest import ingest
from graph.database import connect
from server.library import Library
from server.pipeline import Pipeline
from server.rpc import serving


@pytest.fixture(scope="module")
def institute(fresh_settings):
    """The pipeline over the demo network. A module that uses it must not use `settings`, which empties the graph."""
    settings = fresh_settings()
    with connect(settings) as database:
        ingest(database, settings, records())
        yield Pipeline(Library(database, settings))


@pytest.fixture(scope="module")
def address(institute):
    with serving(institute, "127.0.0.1", 0) as port:
        yield f"127.0.0.1:{port}"


@pytest.fixture(scope="module")
def client(address):
    with Client(address) as client:
        yield client
