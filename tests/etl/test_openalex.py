import logging
import os
import traceback

import pytest

from convene.errors import ConveneError, InvalidInputError, NotFoundError, UnavailableError
from convene.records import Rejected
from etl.openalex import Query
from etl.openalex.client import ATTEMPTS, OpenAlex
from tests.etl.fake_openalex import BUDGET_SPENT, FakeOpenAlex, work
from tests.etl.loopback import HANG_UP, Reply

KEY = "very-secret-key"
ALL = [f"openalex:W{number}" for number in range(250)]


@pytest.fixture
def server():
    with FakeOpenAlex([work(number) for number in range(250)]) as server:
        yield server


@pytest.fixture
def waits():
    return []


@pytest.fixture
def api(server, waits):
    return OpenAlex(server.url, KEY, waits.append)


@pytest.fixture
def download(api, tmp_path):
    return lambda **query: list(api.works(Query(**query or {"institution": "I1"}), tmp_path))


def ids(records):
    return [record.id for record in records]


def test_pages_through_all_works_and_leaves_nothing_behind(download, server, tmp_path):
    records = download()
    assert ids(records) == ALL
    assert records[0].abstract == "On peat"
    assert records[0].authors[0].id == "openalex:A1"
    assert records[0].authors[0].orgs == ["University of Examplia"]
    assert {request.query["api_key"] for request in server.requests} == {KEY}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        {"institution": "university of examplia hospital"},
        {"institution": "https://ror.org/0abcdef34"},
        {"author": "https://openalex.org/A7"},
        {"topic": "t5"},
        {"search": "bogs, fens"},
        {"search": "s", "since": 2024},
    ],
)
def test_selects(download, server, query):
    topics = [{"id": "https://openalex.org/T5", "display_name": "Wetlands"}]
    server.works.append(work(999, [7], "I2", title="Bogs, fens", topics=topics, publication_year=2024))
    assert [(record.id, record.skills) for record in download(**query)] == [("openalex:W999", ["Wetlands"])]


def test_a_name_must_fit_one_institution(api):
    assert api.resolved(Query(institution="University of Examplia")) == Query(institution="I1")
    with pytest.raises(InvalidInputError, match=r"(?s)I1 .*I2 "):
        api.resolved(Query(institution="Examplia"))
    with pytest.raises(NotFoundError):
        api.resolved(Query(institution="Nowhere"))
    with pytest.raises(InvalidInputError):
        api.resolved(Query(since=2020))


def test_retries_passing_faults(download, server, waits):
    server.faults = {
        2: Reply({}, 503),
        3: Reply({"error": "Too many requests"}, 429, (("Retry-After", "30"),)),
        4: HANG_UP,
        5: Reply(b'{"meta": {"count": 250'),
        6: Reply({"error": "an error with status 200"}),
    }
    assert ids(download()) == ALL
    assert waits == [1, 30, 4, 8, 16]


def test_a_spent_budget_stops_at_once_and_the_next_run_resumes(download, server, waits, tmp_path):
    server.faults = {3: BUDGET_SPENT}
    with pytest.raises(UnavailableError, match="budget"):
        download()
    assert not waits
    with next(tmp_path.iterdir()).open("ab") as file:
        file.write(b'{"half a page')
    server.faults = {5: BUDGET_SPENT}
    with pytest.raises(UnavailableError):
        download()
    assert ids(download()) == ALL
    cursors = [request.query["cursor"] for request in server.requests]
    assert cursors == ["*", "after+100", "after+200", "after+200", "after+300", "after+300"]


def test_an_old_download_starts_again(download, server, tmp_path):
    server.faults = {2: BUDGET_SPENT}
    with pytest.raises(UnavailableError):
        download()
    os.utime(next(tmp_path.iterdir()), (0, 0))
    assert ids(download()) == ALL
    assert server.requests[2].query["cursor"] == "*"


def test_an_early_end_is_not_taken_for_complete(download, server):
    server.faults = {2: Reply({"meta": {"count": 0, "next_cursor": None}, "results": []})}
    with pytest.raises(UnavailableError, match="100 of 250"):
        download()
    assert ids(download()) == ALL


def test_fetches_an_author_list_that_was_capped(download, server):
    server.works = [work(1, range(130)), work(2, range(100)), work(3, range(130))]
    server.faults = {4: Reply({}, 404)}
    assert [(len(one.authors), one.authors_cut_short) for one in download()] == [
        (130, False),
        (100, False),
        (100, True),
    ]


def test_bad_works_are_rejected_one_by_one(download, server):
    server.works = [work(1, is_retracted=True), work(2, topics="none"), work(3, [9999999999, 5317838346])]
    retracted, malformed, placeholders = download()
    assert isinstance(malformed, Rejected)
    assert retracted.cause == "retracted"
    assert [author.id for author in placeholders.authors] == ["", ""]


@pytest.mark.parametrize(
    "fault", [Reply({"error": f"bad key {KEY}"}, status) for status in (400, 403, 500)] + [HANG_UP]
)
def test_the_key_reaches_no_log_or_error(download, api, server, caplog, fault):
    caplog.set_level(logging.DEBUG)
    server.faults = dict.fromkeys(range(2, 2 + ATTEMPTS), fault)
    with pytest.raises(ConveneError) as raised:
        download()
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text + repr(api)
