"""Real exports, against counts that were made independently."""

import json
import random

import pytest

from convene.errors import ConveneError
from convene.records import Record
from etl.readers import read


@pytest.fixture(scope="module")
def samples(shared):
    expected = json.loads((shared / "samples/expected.json").read_bytes())
    return {shared / "samples" / name: counts for name, counts in expected.items()}


def test_counts_and_probes(samples, subtests):
    for path, expected in samples.items():
        with subtests.test(path.name):
            items = list(read(path))
            records = [item for item in items if isinstance(item, Record)]
            assert len(items) == expected["records"]
            assert len({record.id for record in records}) == expected["with_authors"]
            assert sum(len(record.authors) for record in records) == expected["authorships"]
            probe = expected["probe"]
            if not probe["author_family_names"]:
                assert (probe["title"], "no authors") in [(item.detail, item.cause) for item in items]
                continue
            [record] = [record for record in records if record.title == probe["title"]]
            assert record.year == probe["year"]
            assert [one.family or one.name.split()[-1] for one in record.authors] == probe["author_family_names"]


def test_two_exports_of_the_same_papers_agree(shared):
    zotero, endnote = (
        {
            record.id: (record.title, [one.family for one in record.authors])
            for record in read(shared / "samples" / name)
        }
        for name in ("zotero.ris", "endnote.ris")
    )
    assert zotero == endnote


def test_a_download_that_breaks_off_is_refused(samples, load, subtests):
    for path in samples:
        with subtests.test(path.name), pytest.raises(ConveneError):
            content = path.read_bytes()
            load(content[: len(content) * 3 // 5].rstrip(), path.name)


def test_damage_gives_records_or_a_message(samples, load):
    chance = random.Random(0)
    outcomes = set()
    for path in samples:
        for _ in range(4):
            content = bytearray(path.read_bytes()[:30_000])
            for _ in range(10):
                at = chance.randrange(len(content))
                content[at : at + chance.randrange(30)] = bytes(chance.choices(b'{}[]"\\,;\n\t<>@%$-0 ', k=2))
            try:
                outcomes |= {type(item).__name__ for item in load(bytes(content))}
            except ConveneError:
                outcomes.add("refused")
    assert outcomes == {"Record", "Rejected", "refused"}
