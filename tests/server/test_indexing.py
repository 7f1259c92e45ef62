from convene.records import Author, Profile
from etl.ingest import load
from etl.network import changing
from ml.corpus import TABLES
from server.indexing import Index
from tests.etl.networks import paper

ROSTER = Profile(Author("Cy Twombly", "cy"), ["Ion traps"], "Builds clocks.")
FIRST = [paper("p1", "ada", "bo", year=2020, venue="Optics Days", skills=["Ion traps"]), paper("p2", "bo"), ROSTER]
LATER = [FIRST[0], paper("p0", "cy", "ada", title="Laser cooling", venue="OPTICS DAYS"), Profile(ROSTER.person, ["x"])]


def content(index):
    corpus = index.corpus()
    tables = [getattr(corpus, name) for name in TABLES]
    return corpus.ids, corpus.digests, [(table.labels.tolist(), table.columns.toarray().tolist()) for table in tables]


def change(database, settings, items, follower=None):
    with changing(database, settings, follower) as workspace:
        load(workspace, items, "s", snapshot=True, confirmed=True)


def read_afresh(database, index):
    index.shelf.clear()
    index.sync(database)
    return content(index)


def test_an_index_that_follows_a_load_is_the_one_that_the_graph_gives(database, settings):
    index = Index(settings)
    for items in (FIRST, LATER):
        change(database, settings, items, index.follow)
        followed, version = content(index), index.shelf.current()
        index.sync(database)
        assert index.shelf.current() == version
        assert followed == read_afresh(database, index)


def test_an_index_that_missed_a_change_catches_up(database, settings):
    index = Index(settings)
    change(database, settings, FIRST, index.follow)
    change(database, settings, LATER)
    change(database, settings, [*LATER, paper("p3", "ada")], index.follow)
    index.sync(database)

    assert content(index) == read_afresh(database, index)
