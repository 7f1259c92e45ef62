"""Scopus's CSV export, in its older layout and its newer."""

import re
from collections.abc import Mapping

from convene.records import Record
from etl.readers.entries import Entry
from etl.readers.people import author, family_first, share_addresses, split_at_commas
from etl.readers.tables import Layout
from etl.readers.text import in_columns, plain, split_list, year_in

LAYOUT = Layout(
    {
        "eid": (),
        "link": (),
        "title": ("title", "titles"),
        "abstract": (),
        "year": (),
        "source title": (),
        "doi": (),
        "authors": (),
        "author full names": (),
        "ids": ("author(s) id", "author ids"),
        "affiliations": (),
        "authors with affiliations": (),
        "author keywords": (),
        "index keywords": (),
    },
    [{"title", "eid"}, {"title", "ids", "source title"}],
    # A row has a cell for each of its funding texts, whatever the header says, which shifts the last columns.
    allows_extra_cells=True,
)
_EID = re.compile(r"2-s2\.0-\d+")
_NAME_AND_ID = re.compile(r"(.*?) ?(?:\((\d+)\))?", re.DOTALL)


def record(cells: Mapping[str, str]) -> Entry:
    people = [author(name, id, source="scopus") for name, id in _names_and_ids(cells)]
    addresses = split_list(cells["affiliations"], ";")
    entries = in_columns(cells["authors with affiliations"], ";")
    if len(entries) == len(people):
        for person, entry in zip(people, map(plain, entries), strict=True):
            person.orgs = [address for address in addresses if address in entry]
    else:
        share_addresses(people, addresses)
    return Record(
        id=f"scopus:{eid[0]}" if (eid := _EID.search(cells["eid"] + cells["link"])) else "",
        authors=people,
        title=cells["title"],
        abstract=cells["abstract"].removeprefix("[No abstract available]"),
        year=year_in(cells["year"]),
        venue=cells["source title"],
        doi=cells["doi"],
        skills=split_list(cells["author keywords"]) + split_list(cells["index keywords"]),
    )


def _names_and_ids(cells: Mapping[str, str]) -> list[tuple[str, str]]:
    if full_names := in_columns(cells["author full names"], ";"):
        return [(found[1], found[2] or "") for name in full_names if (found := _NAME_AND_ID.fullmatch(name))]
    written = cells["authors"]
    names = in_columns(written, ";") if ";" in written else split_at_commas(written)
    ids = re.findall(r"\d+", cells["ids"])
    # Ids are tied to names by their order alone, so they are of no use unless both are as many.
    return list(zip(map(family_first, names), ids if len(ids) == len(names) else [""] * len(names), strict=True))
