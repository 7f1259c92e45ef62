"""Published data sets: those of the PTF and RAG team formation papers, and vispubdata."""

import re
from collections.abc import Mapping

from convene.records import Record
from etl.readers.entries import Entries, Entry, Fault
from etl.readers.files import File
from etl.readers.people import author
from etl.readers.tables import Layout
from etl.readers.text import in_columns, keywords, prefixed, year_in

PTF = Layout(
    {"id": (), "team": (), "expertise": (), "task_description": (), "input": ()},
    [{"team", "input"}],
)
VISPUBDATA = Layout(
    {
        "title": (),
        "abstract": (),
        "year": (),
        "venue": ("conference", "journal"),
        "doi": (),
        "dblp names": ("AuthorNames-Deduped",),
        "orgs": ("AuthorAffiliation",),
        "keywords": ("AuthorKeywords",),
    },
    [{"title", "dblp names"}],
)
_RAG_LINE = re.compile(r"[^\t]+\t(?: *(?![A-Z][a-z]+\b)[^\s,;]++)+ *")


def ptf_record(cells: Mapping[str, str]) -> Entry:
    """The ids are AMiner's, so its network can supply the names."""
    queries, _, context = cells["input"].removeprefix("Queries: ").partition(". Context: ")
    return Record(
        id=prefixed("aminer", cells["id"]),
        authors=[author("", id, source="aminer") for id in re.findall(r"[\w-]+", cells["team"])],
        abstract=cells["task_description"] or context,
        skills=keywords(cells["expertise"] or queries),
    )


def vispubdata_record(cells: Mapping[str, str]) -> Entry:
    names, orgs = in_columns(cells["dblp names"], ";"), cells["orgs"].split(";")
    if len(orgs) != len(names):
        orgs = [""] * len(names)
    return Record(
        id="",
        authors=[
            author(re.sub(r" \d{4}$", "", name), name.replace(" ", "_"), orgs=[org], source="dblp")
            for name, org in zip(names, orgs, strict=True)
        ],
        title=cells["title"],
        abstract=cells["abstract"],
        year=year_in(cells["year"]),
        venue=cells["venue"],
        doi=cells["doi"],
        skills=keywords(cells["keywords"]),
    )


def is_rag(head: str) -> bool:
    """It has no header, so its members must look like ids: a table of names is not taken for it."""
    lines = [line for line in head.splitlines()[:20] if line.strip()]
    return bool(lines) and all(map(_RAG_LINE.fullmatch, lines))


def read_rag(file: File) -> Entries:
    for number, line in enumerate(file.lines(), 1):
        skills, tab, team = line.partition("\t")
        if tab:
            words = keywords(skills) if re.search("[,;|]", skills) else skills.split()
            yield f"line {number}", Record("", [author("", id) for id in team.split()], skills=words)
        elif line.strip():
            if not line.endswith("\n"):
                raise file.cut_short()
            yield f"line {number}", Fault("no tab between the skills and the team")
