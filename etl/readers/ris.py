"""RIS, as reference managers and most databases write it."""

import re

from convene.records import Record
from etl.readers.entries import Entries
from etl.readers.files import File
from etl.readers.people import author, family_first, share_addresses
from etl.readers.tagged import Fields, tagged_records
from etl.readers.text import doi_in, split_list, year_in

START = re.compile(r"^TY {1,2}- ", re.MULTILINE)
_TAG = re.compile(r"([A-Z][A-Z\d])\s{1,2}[-\u2013\u2014](?:\s|$)")
_NAMED_ADDRESS = re.compile(r"(?:[A-Z]\.-?)+ ([^,]+), (.+)")


def read(file: File) -> Entries:
    for place, fields in tagged_records(file, _TAG, "TY", "ER"):
        yield place, _record(fields)


def _record(fields: Fields) -> Record:
    people = [author(family_first(name)) for name in fields.lines("AU", "A1")]
    addresses = fields.lines("AD")
    named = {found[1]: found[2] for address in addresses if (found := _NAMED_ADDRESS.fullmatch(address))}
    for person in people:
        if person.family in named:
            person.orgs = [named[person.family]]
    if not named:
        share_addresses(people, addresses)
    links = [link for tag in ("UR", "L1", "L2", "L3") for link in fields.lines(tag) if "doi.org/" in link]
    return Record(
        id="",
        authors=people,
        title=fields.text("TI", "T1", "CT", "BT"),
        abstract=" ".join(fields.values("AB", "N2")),
        year=year_in(fields.text("PY", "Y1", "DA")),
        venue=fields.text("T2", "JF", "JO", "JA", "J2", "BT"),
        doi=doi_in(" ".join([fields.text("DO"), *links])),
        skills=[word.lstrip("*") for line in fields.lines("KW") for word in split_list(line)],
    )
