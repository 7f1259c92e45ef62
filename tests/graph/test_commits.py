from contextlib import contextmanager

import pytest

from etl.ingest import ingest
from graph import commits
from graph.changed import NetworkChangedError
from graph.commits import between_commits
from tests.etl.networks import paper, paper_ids, rows


def read_steadily(database):
    with between_commits(database):
        return paper_ids(database)


def test_a_commit_among_the_reads_is_noticed(database, settings):
    ingest(database, settings, [paper("p1", "ada")])

    with pytest.raises(NetworkChangedError), between_commits(database):
        ingest(database, settings, [paper("p2", "ada")])

    assert read_steadily(database) == ["p1", "p2"]


def test_reads_are_refused_from_before_a_commit_until_after_it(database, settings, monkeypatch):
    ingest(database, settings, [paper("p1", "ada")])
    transaction, seen = database.transaction, []

    def look():
        try:
            seen.append(read_steadily(database))
        except NetworkChangedError:
            seen.append("refused")

    @contextmanager
    def observed():
        with transaction() as opened:
            look()
            yield opened
            look()
        look()

    monkeypatch.setattr(database, "transaction", observed)
    ingest(database, settings, [paper("p2", "ada")])
    look()

    assert seen[-4:] == [["p1"], "refused", "refused", ["p1", "p2"]]


def test_the_announcement_of_a_killed_writer_lapses_and_is_cleared_by_the_next(database, settings):
    ingest(database, settings, [paper("p1", "ada")])
    database.write("CREATE (:ConveneCommit {id: 'old', since: timestamp() - $age})", age=commits.LONGEST_MILLISECONDS)

    assert read_steadily(database) == ["p1"]
    ingest(database, settings, [paper("p2", "ada")])
    assert rows(database, "MATCH (notice:ConveneCommit) RETURN notice.id") == []
