"""RIS, MEDLINE, Web of Science, BibTeX and the ACL Anthology."""

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from convene.errors import InvalidInputError
from convene.records import Author

ORCID = "0000-0002-1825-0097"
RIS = """Record #1 of 1
Provider: A publisher, Ltd.

TY  -  JOUR
A1  -  Lee, AB
A1  -  Ray B.
A2  -  Editor, An
T1  -  Peat and
 bogs
Y1  - 1989//
KW  - *Soil
Carbon
AD  - Examplia
L1  - https://dx.doi.org/10.1234/ABC
ER  -
"""
MEDLINE = f"""PMID- 12
TI  - Peat and
      bogs
DP  - 1989 Jan-Feb
FAU - Lee, Ann
AU  - Lee A
AUID- ORCID: {ORCID}
AD  - Examplia
FIR - Ray, Bo
AD  - Sample College
MH  - Humans
MH  - Soil/*chemistry
SO  - Soil. 1989.
"""
WOS = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Lee, A
   Zhang, ZW
AF Lee, Ann
   Zhang Zhi-Wei
TI Peat and
   bogs
C1 [Lee, Ann; Zhang Zhi-Wei] Examplia.
   [Lee, Ann] Sample College.
OI Lee, Ann B./{ORCID}
EA JAN 1989
UT WOS:01
ER
EF"""
BIBTEX = r"""% A comment, with @article{an, old={entry}}
@string{soil = "Soil Letters"}
@Article{key, AUTHOR = {M{\"u}ller, Jan and {Smith and Sons} and Garc{\'\i}a, Jr., Ana and others},
  title = "{P}eat \& bogs: 50% of $\alpha$", journal = soil # " B", date = {1989-01}, keywords = {soil, carbon},
% abstract = {Left out},
}
"""
ACL = f"""<?xml version='1.0'?><collection id="2020.x"><volume id="1"><meta><year>2020</year><venue>x</venue></meta>
<paper id="2"><title><fixed-case>P</fixed-case>eat</title><author id="ann-lee" orcid="{ORCID}"><first>Ann</first>
<last>Lee</last><affiliation>Examplia</affiliation></author><author><first/><last>Bo</last></author></paper>
</volume></collection>"""


def test_ris(load):
    [record] = load(RIS)
    assert (record.id, record.title, record.year) == ("doi:10.1234/abc", "Peat and bogs", 1989)
    assert record.skills == ["Soil", "Carbon"]
    assert [(one.name, one.orgs) for one in record.authors] == [("AB Lee", ["Examplia"]), ("B. Ray", ["Examplia"])]


def test_addresses_that_belong_to_nobody_in_particular_are_left_out(load):
    [record] = load(RIS.replace("AD  - Examplia", "AD  - Examplia\nAD  - Sample College"))
    assert [one.orgs for one in record.authors] == [[], []]


def test_medline(load):
    [record] = load(MEDLINE)
    assert (record.id, record.title, record.year, record.skills) == ("pmid:12", "Peat and bogs", 1989, ["Soil"])
    assert record.authors == [Author("Ann Lee", "", ORCID, ["Examplia"], "Lee")]


def test_web_of_science(load):
    [record] = load(WOS)
    assert (record.id, record.title, record.year) == ("wos:01", "Peat and bogs", 1989)
    assert record.authors == [
        Author("Ann Lee", "", ORCID, ["Examplia", "Sample College"], "Lee"),
        Author("Zhi-Wei Zhang", "", "", ["Examplia"], "Zhang"),
    ]


def test_bibtex(load):
    [record] = load(BIBTEX)
    assert record.title == "Peat & bogs: 50% of \N{GREEK SMALL LETTER ALPHA}"
    assert (record.venue, record.year, record.abstract) == ("Soil Letters B", 1989, "")
    assert record.skills == ["soil", "carbon"]
    assert [one.name for one in record.authors] == ["Jan Müller", "Smith and Sons", "Ana García Jr."]


def test_a_broken_bibtex_entry_spares_the_next(load):
    broken, good = load("@article{a, title = {Never closed,\n" + BIBTEX)
    assert (broken.cause, good.year) == ("not valid BibTeX", 1989)


def test_acl(load):
    [record] = load(ACL)
    assert (record.id, record.title, record.year, record.venue) == ("acl:2020.x-1.2", "Peat", 2020, "x")
    assert record.authors == [Author("Ann Lee", "acl:ann-lee", ORCID, ["Examplia"], "Lee"), Author("Bo")]


@pytest.mark.parametrize("text", [RIS, MEDLINE, WOS, BIBTEX], ids=range(4))
def test_joined_exports_and_a_cut_at_the_end_of_a_line(load, text):
    joined = f"\ufeff{text}\n\ufeff{text}"
    assert load(joined) == load(text) * 2
    with pytest.raises(InvalidInputError, match="middle of a record"):
        load("".join(joined.splitlines(keepends=True)[:-3]))


EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 20), st.text('{}[]"\\,;/#=@%$&<>\n\t -aA0\0é', max_size=6)), max_size=5
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.sampled_from([RIS, MEDLINE, WOS, BIBTEX, ACL]), EDITS)
def test_edited_files_give_storable_records_or_a_message(load, text, edits):
    for share, length, inserted in edits:
        at = int(share * len(text))
        text = text[:at] + inserted + text[at + length :]
    try:
        assert b"\0" not in msgspec.json.encode(load(text)).replace(b"\\\\", b"").replace(b"\\u0000", b"\0")
    except InvalidInputError as error:
        assert str(error).startswith("Cannot read")
