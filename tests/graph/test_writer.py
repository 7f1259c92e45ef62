from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import pytest

from convene.errors import UnavailableError
from etl.ingest import ingest
from graph import changes
from tests.etl.networks import paper, paper_ids, picture, rows, wipe

HALF_PAPERS = """
MATCH (p:Paper) WHERE COUNT { (p)<-[:AUTHORED]-() } <> 2 OR COUNT { (p)-[:REQUIRES]->() } <> 1 RETURN p.id
"""


def papers(numbers, skill):
    return [paper(f"p{n}", f"a{n}", f"{skill}{n % 2}", skills=[skill], year=2000 + n) for n in numbers]


def test_a_load_that_dies_before_any_commit_is_finished_by_the_next(database, settings, monkeypatch):
    old, new = papers(range(3), "optics"), papers(range(1, 5), "ions")
    ingest(database, settings, new, "s")
    expected = picture(database)
    monkeypatch.setattr(changes, "BATCH_ROWS", 30)
    transaction = database.transaction

    for allowed in count():
        wipe(database)
        ingest(database, settings, old, "s")
        commits = count()

        @contextmanager
        def dying(commits=commits, allowed=allowed):
            with transaction() as opened:
                yield opened
                if next(commits) == allowed:
                    raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(database, "transaction", dying)
            try:
                ingest(database, settings, new, "s", snapshot=True)
                break
            except KeyboardInterrupt:
                assert rows(database, HALF_PAPERS) == []
        ingest(database, settings, new, "s", snapshot=True)
        assert picture(database) == expected
        assert rows(database, "MATCH (page:ConveneJournal) RETURN page.page") == []
    assert allowed > 10, "the change was too small to go through the journal"


def test_loads_in_one_home_wait_for_each_other(database, settings):
    def load(number):
        return ingest(database, settings, [paper(f"p{number}", "ada", "bo")])

    with ThreadPoolExecutor() as pool:
        list(pool.map(load, range(4)))

    assert rows(database, "MATCH ()-[tie:COAUTHORED]->() RETURN tie.papers") == [4]


def test_a_load_that_another_machine_overtakes_is_refused(database, settings, tmp_path):
    def slow_source():
        yield paper("p1", "ada")
        ingest(database, replace(settings, home=tmp_path), [paper("p2", "ada")])

    with pytest.raises(UnavailableError, match="Another command"):
        ingest(database, settings, slow_source())
    assert paper_ids(database) == ["p2"]
