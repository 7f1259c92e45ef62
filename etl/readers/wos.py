"""Web of Science's plain text, tab-delimited and Excel exports."""

import re
from collections import defaultdict
from collections.abc import Mapping

from convene.names import block_of, compatible
from convene.records import Author, Record
from etl.readers.entries import Entries
from etl.readers.files import File
from etl.readers.people import author, family_first, share_addresses
from etl.readers.tables import Layout
from etl.readers.tagged import tagged_records
from etl.readers.text import in_columns, orcid_in, plain, prefixed, split_list, year_in

START = re.compile(r"^PT [A-Za-z ]+\n[A-Z][A-Z\d] ", re.MULTILINE)
LAYOUT = Layout(
    {
        "UT": ("UT (Unique WOS ID)", "UT (Unique ID)"),
        "TI": ("Article Title",),
        "AB": ("Abstract",),
        "PY": ("Publication Year",),
        "EA": ("Early Access Date",),
        "SO": ("Source Title",),
        "DI": ("DOI",),
        "AU": ("Authors",),
        "AF": ("Author Full Names",),
        "C1": ("Addresses",),
        "OI": ("ORCIDs",),
        "DE": ("Author Keywords",),
        "ID": ("Keywords Plus",),
    },
    [{"TI", "AU", "UT"}, {"TI", "AU", "AF"}],
    quotes_in_tsv=False,
)
_TAG = re.compile(r"([A-Z][A-Z\d])(?:\s|$)")
_ADDRESS = re.compile(r"(?:\[([^\[\]]*)\])?([^;\[]+)")


def read(file: File) -> Entries:
    for place, fields in tagged_records(file, _TAG, "PT", "ER"):
        cells = {tag: ("; " if tag in {"AU", "AF", "C1"} else " ").join(fields.lines(tag)) for tag in LAYOUT.headers}
        yield place, record(cells)


def record(cells: Mapping[str, str]) -> Record:
    names = in_columns(cells["AF"] or cells["AU"], ";")
    short_names = in_columns(cells["AU"], ";")
    if len(short_names) != len(names):
        short_names = names
    people = [author(_with_comma(name, short)) for name, short in zip(names, short_names, strict=True)]
    by_name = dict(zip(names, people, strict=True))
    addresses = [(named, plain(address)) for named, address in _ADDRESS.findall(cells["C1"]) if address.strip()]
    for named, address in addresses:
        for name in in_columns(named, ";"):
            by_name.get(name, Author()).orgs.append(address.rstrip("."))
    if not any(named for named, _ in addresses):
        share_addresses(people, [address.rstrip(".") for _, address in addresses])
    add_orcids(people, cells["OI"])
    return Record(
        id=prefixed("wos", cells["UT"].rpartition(":")[2]),
        authors=people,
        title=cells["TI"],
        abstract=cells["AB"],
        year=year_in(cells["PY"] or cells["EA"]),
        venue=cells["SO"],
        doi=cells["DI"],
        skills=split_list(cells["DE"]) + split_list(cells["ID"].lower()),
    )


def add_orcids(people: list[Author], listed: str) -> None:
    """They are listed as "Name/ORCID", in the person's own spelling. One counts if it fits a single author."""
    blocks = defaultdict(list)
    for person in people:
        blocks[block_of(person)].append(person)
    for name, orcid in re.findall(r"(?:^|(?<=[;\dX]))([^;/\d]+)/([\dX-]{19})", listed):
        holder = author(name)
        fitting = [person for person in blocks[block_of(holder)] if compatible(person, holder)]
        if len(fitting) == 1:
            fitting[0].orcid = orcid_in(orcid)


def _with_comma(name: str, short_name: str) -> str:
    """Some full names lack it, in either order: "Zhang Zhi-Wei" and "Zhi-Wei Zhang". The short name tells."""
    name = re.sub(r"^([A-Z]{2,})\.([A-Z]{1,3})$", r"\1, \2", name)
    family = short_name.partition(",")[0]
    if "," not in name and name.startswith(f"{family} "):
        return f"{family},{name.removeprefix(family)}"
    return family_first(name)
