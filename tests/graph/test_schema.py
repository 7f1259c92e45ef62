import pytest

from convene.errors import ConveneError
from graph import schema


def test_an_empty_graph_gets_its_constraints_and_version(database):
    constraints = database.read("SHOW CONSTRAINTS YIELD labelsOrTypes, properties")

    assert {label: key for (label,), (key,) in constraints}.items() >= schema.KEYS.items()
    assert database.read("MATCH (n:Network) RETURN n.schema") == [(schema.VERSION,)]


def test_only_the_missing_steps_run(database, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [["CREATE (:Step {n: 1})"], ["CREATE (:Step {n: 2})"]])
    monkeypatch.setattr(schema, "VERSION", 2)
    for _ in range(2):
        schema.migrate(database)

    assert database.read("MATCH (step:Step) RETURN collect(step.n)")[0][0] == [2]


def test_a_newer_schema_is_refused(database):
    database.write("MATCH (network:Network) SET network.schema = $newer", newer=schema.VERSION + 1)

    with pytest.raises(ConveneError, match="Upgrade Convene"):
        schema.migrate(database)
