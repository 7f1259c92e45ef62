import sys

from bench import generated
from bench.loading import fingerprint
from etl.ingest import ingest
from etl.readers import read
from tests.commands import run
from tests.etl.networks import wipe


def test_the_peer_builds_the_same_graph_and_a_difference_would_show(database, settings, tmp_path):
    generated.write(corpus := tmp_path / "corpus.jsonl", 40)
    run(settings, corpus, program=(sys.executable, "-m", "bench.merging"))
    merged = fingerprint(settings)

    wipe(database)
    ingest(database, settings, read(corpus))
    assert fingerprint(settings) == merged

    database.write("MATCH ()-[tie:COAUTHORED]->() WITH tie LIMIT 1 SET tie.papers = 0")
    assert fingerprint(settings) != merged
