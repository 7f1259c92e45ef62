"""MEDLINE, which PubMed exports as its "PubMed" format and as .nbib."""

import re

from convene.records import Author, Record
from etl.readers.entries import Entries
from etl.readers.files import File
from etl.readers.people import author, family_first
from etl.readers.tagged import Fields, tagged_records
from etl.readers.text import orcid_in, plain, prefixed, year_in

START = re.compile(r"^PMID- ", re.MULTILINE)
_TAG = re.compile(r"(?=.{4}-)([A-Z]{2,4})\s*-")


def read(file: File) -> Entries:
    for place, fields in tagged_records(file, _TAG, "PMID", "SO"):
        yield place, _record(fields)


def _record(fields: Fields) -> Record:
    # A star marks a main subject. The other headings are mostly "Humans", "Female" and the like.
    subjects = [heading.partition("/")[0] for heading in fields.values("MH") if "*" in heading]
    return Record(
        id=prefixed("pmid", fields.text("PMID")),
        authors=_authors(fields),
        title=fields.text("TI", "BTI", "TT"),
        abstract=fields.text("AB", "OAB"),
        year=year_in(fields.text("DP")),
        venue=fields.text("JT", "TA", "BTI"),
        doi=next((id for id in fields.values("LID") + fields.values("AID") if id.endswith("[doi]")), ""),
        skills=[word.lstrip("*") for word in fields.values("OT") + subjects],
    )


def _authors(fields: Fields) -> list[Author]:
    """An address or an ORCID belongs to whoever was named last, who may be an editor or an investigator."""
    name_tag = "FAU" if fields.text("FAU") else "AU"
    people: list[Author] = []
    current = Author()
    for tag, lines in fields.in_order:
        if tag == name_tag:
            current = author(family_first(" ".join(lines)))
            people.append(current)
        elif tag in {"CN", "FIR", "IR", "FED", "ED"}:
            current = Author()
        elif tag == "AD":
            current.orgs.append(plain(" ".join(lines)))
        elif tag == "AUID" and lines[0].startswith("ORCID"):
            current.orcid = orcid_in(lines[0])
    return people
