from convene.records import Author, Profile
from etl import corrections
from etl.ingest import ingest
from graph import bulk
from graph.database import connect
from tests.etl.networks import paper, picture

ZEBEDEE = Author("Zebedee Quillfeather", "zebedee")
AWKWARD = [
    paper('p,"1"', Author('Jo "Jr", \\', ' a"1 '), "bo", title='He said "no", \\"twice\\"', abstract="Two\r\nlines ;"),
    paper("007", Author("李雷", orgs=["Acme; Univ. of Examplia"]), "bo", year=2020, skills=["C++", "a;b"], venue="1"),
    paper("p3", Author("Bo Boson", "true"), ZEBEDEE, year=2011, doi="10.1/x"),
    Profile(Author("Cy Twombly"), ["x;y", "z"], "null", available=False),
]


def files_naming(home, text):
    return [path for path in home.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_the_importer_builds_the_same_graph_and_leaves_no_trace_of_an_erased_person(
    database, settings, managed_settings, monkeypatch
):
    imports = []
    monkeypatch.setattr(bulk, "MIN_PAPERS", 1)
    with connect(managed_settings) as managed:
        run_importer = managed.bulk_import
        monkeypatch.setattr(managed, "bulk_import", lambda arguments: imports.append(run_importer(arguments)))
        networks = [(database, settings), (managed, managed_settings)]

        for items in (AWKWARD, [paper("p3", "bo", ZEBEDEE, title="Later", year=2021)], AWKWARD):
            for network in networks:
                ingest(*network, items)
            assert picture(managed) == picture(database)
        assert len(imports) == 1
        assert files_naming(managed_settings.home, b"Quillfeather")

        for network in networks:
            corrections.forget(*network, "zebedee")
            ingest(*network, AWKWARD)
        assert picture(managed) == picture(database)
        assert files_naming(managed_settings.home, b"Quillfeather") == []
