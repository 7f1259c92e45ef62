import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from convene.errors import InvalidInputError
from etl.readers import files, read

LINES = b"".join(b'{"id": "p%d", "title": "Peat", "authors": ["Ann Lee"]}\n' % number for number in range(300))


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/papers.jsonl", content)
        archive.writestr("__MACOSX/data/._papers.jsonl", b"\0\5")
    return buffer.getvalue()


def tarred(content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("./papers.jsonl")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


PACKERS = pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped, tarred])


@PACKERS
def test_unpacks(load, pack):
    assert len(load(pack(LINES))) == 300


@PACKERS
def test_refuses_a_truncated_archive(load, pack):
    with pytest.raises(InvalidInputError, match="cut short"):
        load(pack(LINES)[:-150])


@PACKERS
def test_refuses_to_expand_without_bound(load, pack, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_ALLOWED_BYTES", 1000)
    with pytest.raises(InvalidInputError, match="expands"):
        load(pack(LINES[:54] + b" " * 2_000_000))


@pytest.mark.parametrize(
    "start",
    ['{"title": "', '[\n{"title": "', 'title,authors\n"', "TY  - JOUR\nAB  - ", "@article{a,\ntitle={"],
)
def test_refuses_an_oversized_record(load, monkeypatch, start):
    monkeypatch.setattr(files, "MAX_RECORD_CHARACTERS", 10_000)
    with pytest.raises(InvalidInputError, match="longer than"):
        load(start + ("word " * 100 + ("" if start[0] == "{" else "\n")) * 3000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html><body>502 Bad Gateway</body></html>", "no known format"),
        (b'{"error": "Rate limit exceeded", "message": "Later"}', "error reply"),
        (LINES[:-20], "middle of a record"),
        ("title,authors\nPeat,Jan Müller\n".encode("cp1252"), "not UTF-8"),
        ("title,authors\nPeat,Jan Müller\n".encode("utf-16"), "not UTF-8"),
        (b"\xd0\xcf\x11\xe0 no workbook", "damaged"),
    ],
)
def test_names_the_cause(load, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        load(content)


def test_reads_the_data_files_of_a_folder(tmp_path):
    with pytest.raises(InvalidInputError, match="no data files"):
        list(read(tmp_path))
    (tmp_path / "more").mkdir()
    (tmp_path / "more/part_000.gz").write_bytes(gzip.compress(LINES))
    (tmp_path / "a.CSV").write_text("title,authors\nBogs,Bo Ray\n")
    for other in ("README.txt", "manifest", "photo.png", ".hidden.csv", "~$open.xlsx"):
        (tmp_path / other).write_text("Not data")
    assert len(list(read(tmp_path))) == 301
    (tmp_path / "failed.json").touch()
    with pytest.raises(InvalidInputError, match=r"failed\.json"):
        list(read(tmp_path))
