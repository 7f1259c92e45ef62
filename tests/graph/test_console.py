import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import HealthCheck, given, settings, strategies

from convene.errors import ConveneError, InvalidInputError
from graph import console
from graph.managed.server import ManagedServer

PAIR = "CREATE (:Expert {id: 'a', name: 'Ada [bold]'})-[:COAUTHORED {papers: 2}]->(:Expert {id: 'b', name: 'Bo'})"


def run(database, query):
    return console.run(database, query, seconds=30)


@pytest.fixture
def web_server():
    """A loopback address, and the requests that it has had."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/rows.csv", requests
        server.shutdown()


def test_json_holds_one_object_a_row(database, convene):
    database.write(PAIR)
    rows = json.loads(convene("cypher", "MATCH p = (a)-[r]->(b) RETURN a, r, p, b.name AS name;", "--json").stdout)

    ada = {"labels": ["Expert"], "properties": {"id": "a", "name": "Ada [bold]"}}
    bo = {"labels": ["Expert"], "properties": {"id": "b", "name": "Bo"}}
    tie = {"type": "COAUTHORED", "properties": {"papers": 2}}
    assert rows == [{"a": ada, "r": tie, "p": {"nodes": [ada, bo], "relationships": [tie]}, "name": "Bo"}]


def test_a_table_draws_paths_and_keeps_text_as_text(database, convene):
    database.write(PAIR)
    result = convene("cypher", "MATCH p = ()-->() RETURN p, '\x1b[2J' AS text")

    assert "(:Expert Ada [bold])-[:COAUTHORED]-(:Expert Bo)" in result.stdout
    assert "\x1b" not in result.stdout
    assert result.stderr == ""


def test_values_that_json_lacks(database):
    query = "RETURN date('2020-01-02') AS day, duration('P1D') AS span, point({x: 1, y: 2}) AS at, [0.0 / 0] AS nan"
    assert run(database, query) == [{"day": "2020-01-02", "span": "P1D", "at": [1, 2], "nan": [None]}]


@pytest.mark.parametrize(
    "query",
    [
        "CALL db.labels() YIELD label RETURN label",
        "SHOW CONSTRAINTS",
        "MATCH (e:Expert) WHERE e.name <> 'load forecasting from csv; CREATE, DELETE' RETURN e // a comment",
        "MATCH (e:Expert) CALL (e) { RETURN 'recall of feedback information' AS topic } RETURN topic",
    ],
)
def test_reads_are_allowed(database, query):
    database.write(PAIR)
    assert run(database, query)


def test_writes_and_administration_are_refused(database):
    database.write(PAIR)
    for query in [
        "MATCH (n) DETACH DELETE n",
        "MATCH (n) CALL (n) { SET n.name = 'x' } RETURN n",
        "CREATE INDEX FOR (n:Expert) ON n.name",
        "CALL db.createLabel('X')",
        "CALL db.clearQueryCaches",
        "CALL `dbms` . /* */ `listConfig`()",
        "RETURN [x IN [1] | COLLECT { CALL db.stats.status() YIELD section RETURN section }]",
        "SHOW USERS",
        "CREATE USER guest SET PASSWORD 'long enough'",
        "SHOW SETTINGS",
        "SHOW TRANSACTIONS",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
    ]:
        with pytest.raises(InvalidInputError, match="only reads"):
            run(database, query)
    with pytest.raises(ConveneError, match="one statement"):
        run(database, "RETURN 1; MATCH (n) DETACH DELETE n")
    assert run(database, "MATCH (e:Expert) RETURN e.name AS n ORDER BY n") == [{"n": "Ada [bold]"}, {"n": "Bo"}]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    load=strategies.sampled_from(["LOAD", "load", r"\u004COAD", r"L\u006fAD"]),
    gap=strategies.sampled_from([" ", "\n", "/* ' */", '// "\n', r"\u0020"]),
    place=strategies.sampled_from(["%s", "CALL () { %s } RETURN row", "RETURN [x IN [1] | COLLECT { %s }]"]),
)
def test_files_and_urls_are_refused_before_the_server_is_asked(database, tmp_path, web_server, load, gap, place):
    address, requests = web_server
    (tmp_path / "rows.csv").write_text("private")
    for url in (address, (tmp_path / "rows.csv").as_uri()):
        with pytest.raises(InvalidInputError, match="cannot use LOAD CSV"):
            run(database, place % f"{load}{gap}CSV FROM '{url}' AS row RETURN row")
    assert requests == []


def test_the_managed_server_itself_refuses_files_and_urls(database, neo4j_server, tmp_path, web_server):
    if not ManagedServer(neo4j_server).running():
        pytest.skip("the shared server is a container")
    address, requests = web_server
    (tmp_path / "rows.csv").write_text("private")
    for url in (address, (tmp_path / "rows.csv").as_uri()):
        with pytest.raises(ConveneError, match=r"blocked|allow_csv_import_from_file_urls"):
            database.read("LOAD CSV FROM $url AS row RETURN row", url=url)
    assert requests == []


def test_a_plugins_functions_are_refused(database, monkeypatch):
    # No plugin is installed, so a built-in function stands for one.
    monkeypatch.setattr(console, "PLUGIN_FUNCTIONS", "RETURN 'date.truncate' AS name")
    with pytest.raises(InvalidInputError, match=r"date\.truncate"):
        run(database, "RETURN `date`.TRUNCATE('year')")


def test_limits(database, monkeypatch):
    endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b "
    with pytest.raises(InvalidInputError, match=r"ran past 0\.2 s"):
        console.run(database, endless + "RETURN sum(b)", seconds=0.2)
    monkeypatch.setattr(console, "MAX_ROWS", 10)
    with pytest.raises(InvalidInputError, match="over 10 rows"):
        run(database, endless + "RETURN b")


def test_a_mistake_is_one_message(convene):
    result = convene("cypher", "MATCH (n RETURN n", "--json", check=False)

    assert (result.returncode, result.stdout) == (1, "")
    assert "Invalid input 'RETURN'" in result.stderr
