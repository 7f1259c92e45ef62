import json
import stat
import zipfile
from dataclasses import replace

import pytest

from convene.errors import ConveneError, InvalidInputError
from convene.records import Author, Profile
from convene.shelf import Shelf
from etl import backup, corrections, sources
from etl.backup import archive
from etl.ingest import ingest
from etl.labels import store_labels
from etl.network.model import Edit
from tests.etl.networks import everything_stored, expert_ids, paper, picture, rows, team_of, wipe

ZEBEDEE = Author("Zebedee Quillfeather", "zebedee")
ITEMS = [
    paper("p1", "ada", "bo", ZEBEDEE, title='Peat "bogs"\n', year=2020, skills=["peat"], doi="10.1000/a"),
    paper("p2", "ada2", Author("李雷", orgs=["Univ. of Examplia"]), title="Carbon in peat", year=2021),
    paper("p3", "cy", "bo", Author("Wilma Nameonly"), title="Wet grassland"),
    paper("p4", "cy", "dee", title="Dry grassland"),
    Profile(Author("Eve Roster"), ["drones"], "Flies.", available=False),
]
LEDGER = "MATCH (page:Ledger) WHERE page.name <> 'catalogue' RETURN page.name, page.content"


def whole(database):
    return picture(database), rows(database, LEDGER)


def save(database, settings, file):
    return backup.save(database, settings, file, is_whole=bool)


def restore(database, settings, file, may_replace=False):
    with backup.opened(file) as opened:
        return backup.restore(database, settings, opened, may_replace)


def publish(settings, text):
    with Shelf(settings.home / "models").publishing() as folder:
        (folder / "part").mkdir()
        (folder / "part" / "weights").write_text(text)


def models(settings):
    folder = Shelf(settings.home / "models").current()
    return folder and (folder / "part" / "weights").read_text()


@pytest.fixture
def saved(database, settings, tmp_path):
    """The backup of a network with every kind of decision."""
    listed = tmp_path / "listed.jsonl"
    listed.write_text('{"id": "q1", "title": "Peat bogs", "doi": "10.1000/a", "authors": ["Bo Boson"]}\n{"id": 2}\n')
    network = database, settings
    ingest(*network, ITEMS)
    sources.add(*network, "listed", sources.Source([sources.Files(str(listed))], snapshot=True))
    store_labels(*network, {"p2": ["Ecology"]}, "a-model")
    corrections.merge(*network, "ada", ["ada2"])
    corrections.split(*network, "cy", ["p4"])
    corrections.edit(*network, "zebedee", Edit(biography="Quillfeather's life"))
    corrections.forget(*network, "dee")
    publish(settings, "first")
    save(*network, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_everything_comes_back_in_another_home(database, settings, saved, tmp_path):
    expected, other = whole(database), replace(settings, home=tmp_path / "other")
    wipe(database)
    restore(database, other, saved)

    assert whole(database) == expected
    assert models(other) == "first"
    assert sources.refresh(database, other, "listed").unchanged == 1
    assert ingest(database, other, [paper("p9", "dee", "ada2")]).added == 1
    assert team_of(database, "p9") == ["ada"]


def test_a_network_is_replaced_only_when_that_is_asked(database, settings, saved):
    network, expected = (database, settings), whole(database)
    publish(settings, "second")
    restore(*network, saved)
    assert models(settings) == "second"

    ingest(*network, [paper("later", "bo", "fay", year=2030)], "another")
    corrections.merge(*network, "bo", ["cy"])
    corrections.edit(*network, "ada", Edit(available=False))
    changed = whole(database)
    with pytest.raises(ConveneError, match="--replace"):
        restore(*network, saved)
    assert (whole(database), models(settings)) == (changed, "second")

    restore(*network, saved, may_replace=True)
    assert (whole(database), models(settings)) == (expected, "first")


def test_an_older_backup_does_not_undo_an_erasure(database, settings, saved):
    for id in ("zebedee", *(id for id in team_of(database, "p3") if id not in ("cy", "bo"))):
        corrections.forget(database, settings, id)
    expected = whole(database)

    assert restore(database, settings, saved, may_replace=True) == 2
    assert whole(database) == expected
    assert not any(word in everything_stored(database) for word in ("Quillfeather", "zebedee", "Nameonly"))


def test_any_damage_is_noticed_or_harmless(saved, tmp_path):
    def content(path):
        with backup.opened(path) as opened:
            opened.unpack(Shelf(tmp_path / "models"))
            return opened.header, opened.entries, (Shelf(tmp_path / "models").current() / "part/weights").read_text()

    good, expected, damaged = saved.read_bytes(), content(saved), tmp_path / "damaged"
    flips = [good[:at] + bytes([good[at] ^ 0x24]) + good[at + 1 :] for at in range(0, len(good), 3)]
    refused = 0
    for data in [*flips, *(good[:at] for at in range(0, len(good), 50))]:
        damaged.write_bytes(data)
        try:
            assert content(damaged) == expected
        except InvalidInputError:
            refused += 1
    assert refused > len(flips) * 0.8


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": archive.FORMAT + 1, "records": None}, "newer Convene"), ({}, "outside the home")],
)
def test_a_newer_or_straying_backup_is_refused(saved, tmp_path, change, cause):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "odd", "w") as new:
        new.writestr(archive.ENTRIES, "")
        new.writestr("models/../../stray", "")
        header = json.loads(old.read(archive.HEADER)) | {"files": new.namelist()}
        new.writestr(archive.HEADER, json.dumps(header | change))
    with pytest.raises(ConveneError, match=cause), backup.opened(tmp_path / "odd"):
        pass


def test_a_backup_is_private_and_replaces_only_another_backup(database, settings, saved, tmp_path):
    with zipfile.ZipFile(saved) as opened:
        assert not any(settings.neo4j_password.encode() in opened.read(name) for name in opened.namelist())
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    with pytest.raises(InvalidInputError, match="not a backup"):
        save(database, settings, tmp_path / "listed.jsonl")

    assert save(database, settings, saved).records == len(ITEMS) + 1
    wipe(database)
    with pytest.raises(ConveneError, match="is empty"):
        save(database, settings, saved)
    restore(database, settings, saved)
    assert "ada" in expert_ids(database)
