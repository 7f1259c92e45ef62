"""The rows of a CSV file or a workbook, under a header that is found by its column names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from convene.errors import InvalidInputError
from etl.readers.files import MAX_RECORD_CHARACTERS, File, files_at, library_errors, unreadable
from etl.readers.text import MAX_WORD_CHARACTERS, MISSING

HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_RECORD_CHARACTERS)

Grid = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True, eq=False)
class Layout:
    """A kind of table."""

    headers: Mapping[str, Sequence[str]]
    """For each field, the column names that may hold it, the best first. Case and punctuation do not count."""
    needs: Sequence[set[str]]
    """A header fits if it has all the fields of one of these."""
    quotes_in_tsv: bool = True
    allows_extra_cells: bool = False

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        return {field: [_key(name) for name in (*names, field)] for field, names in self.headers.items()}

    def match(self, row: Sequence[str], columns: Mapping[str, str]) -> dict[str, int] | None:
        """The place of each field, if the row is a header of this layout."""
        places = {_key(re.sub(r"\s[(\[].*", "", cell)): place for place, cell in enumerate(row)}
        places |= {_key(cell): place for place, cell in reversed(list(enumerate(row)))}
        if not all(field in self.headers and _key(name) in places for field, name in columns.items()):
            return None
        found = {field: places[_key(name)] for field, name in columns.items()}
        for field, keys in self._keys.items():
            if free := [places[key] for key in keys if key in places and places[key] not in found.values()]:
                found.setdefault(field, free[0])
        return found if any(needed <= found.keys() for needed in self.needs) else None


class Row(NamedTuple):
    place: str
    """Such as "line 7" or "sheet Staff, row 7"."""
    layout: Layout
    cells: dict[str, str]
    """Every field of the layout, empty where the table lacks it."""
    overflows: bool = False
    """It has more cells than the header, so its values may stand in the wrong columns."""


class NoHeaderError(InvalidInputError):
    """No row has the columns that a layout needs."""


class _Header(NamedTuple):
    line: int
    names: list[str]
    layout: Layout
    places: dict[str, int]


def read_table(path: Path, layout: Layout, columns: Mapping[str, str] | None = None) -> Iterator[Row]:
    """`columns` names the column of a field, where the usual names would not find it."""
    for file in files_at(path):
        yield from rows_of(file, [layout], columns or {})


def is_workbook(file: File) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def rows_of(file: File, layouts: Sequence[Layout], columns: Mapping[str, str]) -> Iterator[Row]:
    """By the first layout that fits. Of a workbook, every visible sheet that has such a header."""
    found = False
    for place, header, grid in (_sheets if is_workbook(file) else _delimited)(file, layouts, columns):
        found = True
        blank = dict.fromkeys(header.layout.headers, "")
        for number, row in grid:
            values = [cell.strip() for cell in row]
            if number > header.line and any(values) and values != header.names and not _is_total(values):
                cells = {field: values[at] for field, at in header.places.items() if at < len(values)}
                cells = blank | {field: value for field, value in cells.items() if value not in MISSING}
                overflows = any(values[len(header.names) :]) and not header.layout.allows_extra_cells
                yield Row(f"{place} {number}", header.layout, cells, overflows)
    if not found:
        wanted = " or ".join(dict.fromkeys(" and ".join(sorted(layout.needs[0])) for layout in layouts[-2:]))
        wanted = ", ".join(f"{field}={name}" for field, name in columns.items()) or wanted
        raise NoHeaderError(f"Cannot read {file.name}: no header row has the columns {wanted}. Rename or map them.")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name[:MAX_WORD_CHARACTERS]).casefold()))


def _is_total(values: list[str]) -> bool:
    words = [value for value in values if any(map(str.isalpha, value))]
    return len(words) == 1 and _key(words[0]) in {"total", "totals", "grandtotal", "sum"}


def _header(
    top: Iterable[tuple[int, list[str]]], layouts: Sequence[Layout], columns: Mapping[str, str]
) -> _Header | None:
    for number, row in islice(top, HEADER_WITHIN_ROWS):
        for layout in layouts:
            if places := layout.match(row, columns):
                return _Header(number, [cell.strip() for cell in row], layout, places)
    return None


def _sheets(file: File, layouts: Sequence[Layout], columns: Mapping[str, str]) -> Iterator[tuple[str, _Header, Grid]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with library_errors(file.name):
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.binary.read()))
        for name in (each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.end and (header := _header(_as_text(sheet.iter_rows()), layouts, columns)):
                yield f"sheet {name}, row", header, _as_text(sheet.iter_rows())


def _as_text(rows: Iterable[Sequence[object]]) -> Grid:
    """A stray cell far down makes a million empty rows."""
    for number, row in enumerate(rows, 1):
        if row.count("") < len(row):
            yield number, [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in row]


def _delimited(
    file: File, layouts: Sequence[Layout], columns: Mapping[str, str]
) -> Iterator[tuple[str, _Header, Grid]]:
    if "\0" in file.head[:100] and "\ufffd" in file.head[:100]:
        raise file.not_utf8()
    headers = {}
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(file.head), delimiter=separator, skipinitialspace=True)
        if header := _header(((reader.line_num, row) for row in reader), layouts, columns):
            headers[separator] = header
    if headers:
        separator = max(headers, key=lambda separator: len(headers[separator].places))
        yield "line", headers[separator], _csv_rows(file, separator, headers[separator])


def _csv_rows(file: File, separator: str, header: _Header) -> Grid:
    last_line, first_line, size = "", header.line + 1, 0
    narrowest = len(header.names)

    def lines() -> Iterator[str]:
        nonlocal last_line, size
        for last_line in islice(file.lines(), header.line, None):
            size += len(last_line)
            file.check_record_size(size)
            yield last_line

    quoted = separator != "\t" or header.layout.quotes_in_tsv
    reader = csv.reader(
        lines(),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # A stray quotation mark is harmless within one line. Past it, it may have swallowed other rows.
            if header.line + reader.line_num > first_line or "end of data" in str(error):
                cause = f"a quotation mark on line {first_line} is never closed"
                raise unreadable(file.name, cause, "Close it, or export the file again if it is cut short.") from error
            row = next(csv.reader([last_line], delimiter=separator, skipinitialspace=True))
        if not last_line.endswith("\n") and 0 < len(row) < narrowest:
            raise unreadable(file.name, "its last row is cut short", "Export it again, or end it with a line break.")
        narrowest = min(narrowest, len(row) or narrowest)
        yield first_line, row
        first_line, size = header.line + reader.line_num + 1, 0
