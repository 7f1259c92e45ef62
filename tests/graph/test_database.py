import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from convene.errors import ConveneError, InvalidInputError, UnavailableError
from graph.database import connect

COUNT = "MATCH (e:Expert) RETURN count(e)"


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_each_thread_reads_what_it_wrote(settings, scheme):
    with connect(replace(settings, neo4j_uri=settings.neo4j_uri.replace("bolt", scheme))) as database:

        def write_then_read(name):
            database.write("CREATE (:Expert {id: $query})", query=name)
            return database.read("MATCH (e:Expert {id: $query}) RETURN e.id", query=name)[0][0]

        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(write_then_read, "abcdefgh")) == list("abcdefgh")


def test_several_clients_can_migrate_at_once(settings, database):
    constraints = database.read("SHOW CONSTRAINTS YIELD name")
    database.write("MATCH (n) DELETE n")
    for (name,) in constraints:
        database.write(f"DROP CONSTRAINT `{name}`")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: connect(settings).close(), range(4)))
    assert set(database.read("SHOW CONSTRAINTS YIELD name")) == set(constraints)


def test_a_transaction_is_all_or_nothing(database):
    with pytest.raises(ConveneError, match="already exists"), database.transaction() as transaction:
        transaction.run("CREATE (:Expert {id: 'a'})")
        transaction.run("CREATE (:Expert {id: 'a'})")
    with pytest.raises(KeyError), database.transaction() as transaction:
        transaction.run("CREATE (:Expert {id: 'a'})")
        raise KeyError
    assert database.read(COUNT)[0][0] == 0

    with database.transaction() as transaction:
        transaction.run("CREATE (:Expert {id: 'a'})")
        transaction.run("CREATE (:Expert {id: 'b'})")
    assert database.read(COUNT)[0][0] == 2


def test_a_read_cannot_write(database):
    with pytest.raises(ConveneError, match="read access mode"):
        database.read("CREATE (:Expert)")


@pytest.mark.parametrize("password", ["not the password", None])
def test_a_wrong_or_missing_password_names_the_setting(settings, password):
    with pytest.raises(ConveneError, match="CONVENE_NEO4J_PASSWORD"):
        connect(replace(settings, neo4j_password=password))
    connect(settings).close()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down_is_one_line(settings, run_convene, scheme):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        down = replace(settings, neo4j_uri=f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(UnavailableError):
            connect(down)
        (line,) = run_convene(down, "cypher", "RETURN 1", check=False).stderr.splitlines()
    assert "Cannot reach Neo4j" in line
    assert "CONVENE_NEO4J_URI" in line


@pytest.mark.parametrize("form", ["{}", "http://{}", "bolt://neo4j:secret@{}", "bolt://{}x"])
def test_a_malformed_address_is_explained_and_not_repeated(settings, form):
    with pytest.raises(InvalidInputError, match="Write it like") as failure:
        connect(replace(settings, neo4j_uri=form.format(settings.neo4j_uri.removeprefix("bolt://"))))
    assert "secret" not in str(failure.value)


def test_db_commands_leave_another_neo4j_alone(convene, database):
    assert "does not manage" in convene("db", "stop", check=False).stderr
    assert database.read(COUNT)[0][0] == 0
