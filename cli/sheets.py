"""Proposals and reviewers from spreadsheets, and panels into them."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from convene.errors import InvalidInputError
from convene.v1 import convene_pb2 as pb
from etl.readers.people import members
from etl.readers.tables import Layout, Row, read_table
from etl.readers.text import keywords, split_list

Cell = str | int | float

_ROLES = ["applicant", "pi", "principal investigator", "investigator", "lead applicant", "author", "proposer"]
_ROLES += [f"co{role}" for role in (*_ROLES, "i")] + ["lead", "team", "team member", "collaborator", "participant"]
_ENDINGS = ("s", "", " name", " names", *"123456789")
_APPLICANT_HEADERS = [f"{role}{ending}" for role in _ROLES for ending in (*_ENDINGS, " id", " ids", " orcid")]
_ORGANIZATION_HEADERS = [
    f"{whose}{place}{ending}"
    for whose in ("", "host", "partner", "applicant", "lead", "pi", "coi")
    for place in ("organization", "organisation", "institution", "affiliation", "org")
    for ending in _ENDINGS
]
# A sheet may spread these over many columns, and each of the fields takes the next.
_APPLICANT_FIELDS = ["applicants", *(f"applicants{number}" for number in range(2, 13))]
_ORGANIZATION_FIELDS = ["organizations", *(f"organizations{number}" for number in range(2, 13))]
PROPOSALS = Layout(
    {
        "id": ("proposal id", "application id", "submission id", "id", "reference", "ref", "number", "no"),
        "title": ("title", "proposal title", "project title"),
        "abstract": ("abstract", "summary", "task", "description", "text"),
        "skills": ("skills", "keywords", "expertise", "topics"),
        **dict.fromkeys(_APPLICANT_FIELDS, _APPLICANT_HEADERS),
        **dict.fromkeys(_ORGANIZATION_FIELDS, _ORGANIZATION_HEADERS),
        "pins": ("pins", "pin", "pinned", "include"),
        "bans": ("bans", "ban", "banned", "exclude", "excluded reviewers", "conflicts"),
        "size": ("size", "seats", "panel size"),
    },
    needs=[{"title"}, {"abstract"}, {"skills"}],
)
REVIEWERS = Layout(
    {
        "id": ("id", "expert id", "reviewer id"),
        "orcid": ("orcid",),
        "name": ("name", "reviewer", "full name", "person"),
        "load": ("max load", "load", "capacity", "cap"),
    },
    needs=[{"name"}, {"id"}, {"orcid"}],
)


def read_proposals(path: Path, columns: Mapping[str, str]) -> Iterator[pb.Proposal]:
    for row in _rows(path, PROPOSALS, columns):
        cells = row.cells
        if not (cells["title"] or cells["abstract"] or cells["skills"]):
            raise InvalidInputError(f"{path}, {row.place}: it has no title, abstract or skills. Add one, or drop it.")
        yield pb.Proposal(
            id=cells["id"] or row.place,
            task=". ".join(filter(None, [cells["title"], cells["abstract"]])),
            skills=keywords(cells["skills"]),
            applicants=[person for field in _APPLICANT_FIELDS for person in _people(cells[field])],
            organizations=[name for field in _ORGANIZATION_FIELDS for name in split_list(cells[field])],
            pins=_people(cells["pins"]),
            bans=_people(cells["bans"]),
            size=_count(path, row, "size") or 0,
        )


def read_reviewers(path: Path) -> list[pb.Reviewer]:
    reviewers = [
        pb.Reviewer(person=person, max_load=_count(path, row, "load"))
        for row in _rows(path, REVIEWERS, {})
        if (person := row.cells["id"] or row.cells["orcid"] or row.cells["name"])
    ]
    if not reviewers:
        raise InvalidInputError(f"{path} lists no reviewers. Add some, or drop --reviewers to choose from everyone.")
    return reviewers


def _rows(path: Path, layout: Layout, columns: Mapping[str, str]) -> Iterator[Row]:
    for row in read_table(path, layout, columns):
        if row.overflows:
            raise InvalidInputError(f"{path}, {row.place}: it has more cells than the header. Quote its text.")
        yield row


def _people(cell: str) -> list[str]:
    return [person.name for person in members(cell) if person.name]


def _count(path: Path, row: Row, field: str) -> int | None:
    if not (match := re.fullmatch(r"(?:(\d{1,6})(?:[.,]0{1,2})?)?", row.cells[field])):
        raise InvalidInputError(f"{path}, {row.place}: the {field} is {row.cells[field]!r}. Write a whole number.")
    return int(match[1]) if match[1] else None


def check_destination(out: Path, inputs: Sequence[Path]) -> None:
    """Before the work, so that a slip wastes none of it."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InvalidInputError(f"Cannot tell the format of {out}. End its name in .csv or .xlsx.")
    if not out.parent.is_dir():
        raise InvalidInputError(f"There is no folder {out.parent}. Make it, or choose another --out.")
    if out.exists() and any(map(out.samefile, inputs)):
        raise InvalidInputError(f"{out} is one of the inputs. Choose another --out.")


def write_panels(response: pb.AssignPanelsResponse, out: Path) -> None:
    if out.suffix.lower() == ".xlsx":
        _write_workbook({"Panels": list(_seats(response)), "Loads": list(_loads(response))}, out)
    else:
        # The mark tells Excel that the text is UTF-8.
        with out.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in _seats(response))


def _seats(response: pb.AssignPanelsResponse) -> Iterator[list[Cell]]:
    """A row for each member, and one for a panel without any."""
    yield [
        "proposal",
        "reviewer id",
        "reviewer",
        "organizations",
        "fit",
        "covers",
        "nearest work",
        "uncovered",
        "notes",
    ]
    for panel in response.panels:
        notes = " ".join([*(f"Not met: {each.description}." for each in panel.unmet), *panel.notes])
        for member in panel.members or [pb.Candidate()]:
            yield [
                panel.proposal,
                member.id,
                member.name,
                "; ".join(member.organizations),
                round(member.score, 4) if member.id else "",
                "; ".join(member.covers),
                next((paper.title for paper in member.papers), ""),
                "; ".join(panel.uncovered),
                notes,
            ]


def _loads(response: pb.AssignPanelsResponse) -> Iterator[list[Cell]]:
    yield ["reviewer id", "reviewer", "load", "proposals"]
    for load in response.loads:
        yield [load.person.id, load.person.name, len(load.proposals), "; ".join(load.proposals)]


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def _write_workbook(sheets: Mapping[str, list[list[Cell]]], out: Path) -> None:
    from xlsxwriter import Workbook

    with out.open("wb") as file, Workbook(file) as workbook:
        for name, (header, *rows) in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, header, workbook.add_format({"bold": True}))
            for number, row in enumerate(rows, 1):
                for column, cell in enumerate(row):
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, column, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows), len(header) - 1)
            sheet.autofit(400)
