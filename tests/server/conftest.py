import pytest

from cli.serving import serving
from convene.client import Client
from etl.demo import records
from etl.ingest import ingest
from graph.database import connect
from server.library import Library
from server.pipeline import Pipeline
from server.service.access import Access


@pytest.fixture(scope="module")
def history():
    """The demo's records, unless a module has its own."""
    return records()


@pytest.fixture(scope="module")
def institute(history, fresh_settings):
    """The pipeline over that history. A module that uses it must not use `settings`, which empties the graph."""
    settings = fresh_settings()
    with connect(settings) as database:
        ingest(database, settings, history)
        yield Pipeline(Library(database, settings))


@pytest.fixture(scope="module")
def addresses(institute):
    with serving(institute, Access()) as addresses:
        yield addresses


@pytest.fixture(scope="module")
def address(addresses):
    return addresses.grpc


@pytest.fixture(scope="module")
def client(address):
    with Client(address) as client:
        yield client
