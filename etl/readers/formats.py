"""Tells a file's format from its content."""

from collections.abc import Callable, Iterable, Mapping

import msgspec

from etl.readers import acl, aminer, bibtex, datasets, json_values, medline, native, openalex, ris, scopus, wos
from etl.readers import spreadsheets as own
from etl.readers.entries import Entries, Entry, Fault, joined_by_id
from etl.readers.files import File, unreadable
from etl.readers.tables import Layout, NoHeaderError, is_workbook, rows_of

TEXTS = {
    medline.START: medline.read,
    ris.START: ris.read,
    wos.START: wos.read,
    bibtex.START: bibtex.read,
    acl.START: acl.read,
}
TABLES: dict[Layout, Callable[[Mapping[str, str]], Entry]] = {
    wos.LAYOUT: wos.record,
    scopus.LAYOUT: scopus.record,
    openalex.LAYOUT: openalex.row_record,
    datasets.VISPUBDATA: datasets.vispubdata_record,
    datasets.PTF: datasets.ptf_record,
    own.WORK: own.work,
    own.ROSTER: own.profile,
    own.WORK_BY_TEAM: own.work,
}


def entries_of(file: File, columns: Mapping[str, str]) -> Entries:
    if is_workbook(file):
        return _table(file, columns, None)
    if not file.head.strip():
        raise unreadable(file.name, "it is empty")
    if file.start.startswith(b"PAR1"):
        raise unreadable(file.name, "it is a Parquet file", "Use the JSON Lines or CSV form of this data.")
    if json_values.START.match(file.head):
        return JsonFormat(file, columns).entries(json_values.values_of(file))
    # A cell or an abstract may quote another format, so a header or a sign further up comes first.
    signs = {found.start(): read for start, read in TEXTS.items() if (found := start.search(file.head))}
    if signs and not file.head[: min(signs)].strip():
        return signs[min(signs)](file)
    otherwise = signs[min(signs)] if signs else datasets.read_rag if datasets.is_rag(file.head) else None
    return _table(file, columns, otherwise)


def _table(file: File, columns: Mapping[str, str], otherwise: Callable[[File], Entries] | None) -> Entries:
    try:
        yield from joined_by_id(
            (row.place, Fault("more cells than the header has") if row.overflows else TABLES[row.layout](row.cells))
            for row in rows_of(file, list(TABLES), columns)
        )
    except NoHeaderError as error:
        if otherwise:
            yield from otherwise(file)
            return
        if columns:
            raise
        raise unreadable(
            file.name,
            "it is in no known format, and no header row has columns such as title and authors, or name and expertise",
            "Use JSON Lines, CSV, Excel, BibTeX, RIS, MEDLINE, Web of Science text or ACL XML, "
            "or name the columns, as in --column authors=Staff.",
        ) from error


class JsonFormat:
    def __init__(self, file: File, columns: Mapping[str, str]) -> None:
        self._file, self._columns = file, columns
        self.is_aminer: bool | None = None
        """Settled by the first object, since later ones may lack every sign and still have AMiner's ids."""

    def entries(self, values: Iterable[tuple[str, object]]) -> Entries:
        for place, value in values:
            yield place, self._entry(value)

    def _entry(self, value: object) -> Entry:
        if not isinstance(value, dict):
            return value if isinstance(value, Fault) else Fault("not a JSON object")
        if self.is_aminer is None:
            self.is_aminer = "skills" not in value and not aminer.TELLTALE_KEYS.isdisjoint(value)
            if value.keys() <= {"error", "message", "detail", "status", "code"}:
                raise unreadable(self._file.name, "it holds an error reply in place of records")
        try:
            if "authorships" in value:
                return msgspec.convert(value, openalex.Work, strict=False).record()
            if self.is_aminer:
                return msgspec.convert(value, aminer.Paper, strict=False).record()
            if not self._columns and not native.PEOPLE_KEYS.isdisjoint(value):
                return msgspec.convert(value, native.Work, strict=False).record()
            return _as_row(value, self._columns)
        except msgspec.ValidationError as error:
            return Fault("a field has the wrong type", str(error))


def _as_row(value: dict[str, object], columns: Mapping[str, str]) -> Entry:
    """Any other flat object is read as a table's row would be."""
    cells = [
        ";".join(map(str, cell)) + ";" * bool(cell) if isinstance(cell, list) else "" if cell is None else str(cell)
        for cell in value.values()
    ]
    for layout, convert in TABLES.items():
        if places := layout.match(list(value), columns):
            if any("{'" in cells[at] for at in places.values()):
                return Fault("a field has the wrong type", "expected text or a list of texts")
            return convert(dict.fromkeys(layout.headers, "") | {field: cells[at] for field, at in places.items()})
    return Fault("no authors", str(value.get("title") or ""))
