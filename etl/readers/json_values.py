"""The values of a JSON file of any size, whether it has one a line or one array of them all."""

import json
import re
from collections.abc import Iterator

import msgspec

from etl.readers.entries import Fault
from etl.readers.files import File, unreadable

_PREAMBLE = r"\A(?:\s|(?:#|//)[^\n]*\n)*+"
START = re.compile(_PREAMBLE + r'(?:\{\s*["}]|\[\s*[{\]/])')
_ONE_A_LINE = re.compile(_PREAMBLE + r"\{[^\n]*(?:\Z|\}[, \t]*\n|\n\s*^\{)", re.MULTILINE)
_MONGO_NUMBER = re.compile(r'(?<!\\)("\s?:\s?)Number(?:Int|Long)\((-?\d+)\)')
_BETWEEN_VALUES = re.compile(r"(?:[\s,]+|(?:#|//|```)[^\n]*)*+")
_CHUNK_CHARACTERS = 1 << 20

Values = Iterator[tuple[str, object]]


def values_of(file: File) -> Values:
    if has_one_a_line(file):
        for number, line in enumerate(file.lines(), 1):
            yield from values_in_line(file, number, line)
    else:
        for place, value in _document(file):
            yield from _unwrapped(place, value)


def has_one_a_line(file: File) -> bool:
    return bool(START.match(file.head) and _ONE_A_LINE.match(file.head))


def values_in_line(file: File, number: int, line: str) -> list[tuple[str, object]]:
    text = line.strip().strip(",")
    if not text or text.startswith(("#", "//")):
        return []
    try:
        value = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        value = _leniently(text)
    if isinstance(value, Fault) and not line.endswith("\n") and text.count("{") > text.count("}"):
        raise file.cut_short()
    return _unwrapped(f"line {number}", value)


def _unwrapped(place: str, value: object) -> list[tuple[str, object]]:
    """A page of results holds its records in a list."""
    if isinstance(value, dict) and "id" not in value and "title" not in value:
        for key in ("results", "records", "papers", "works", "items", "data"):
            if isinstance(listed := value.get(key), list):
                return [(f"{place}, item {number}", item) for number, item in enumerate(listed, 1)]
    return [(place, value)]


def _leniently(text: str) -> object:
    """Python writes NaN and half surrogates, and other programs bare tabs, none of which strict JSON allows."""
    try:
        return _LENIENT.decode(text)
    except RecursionError:
        return Fault("nested too deeply")
    except ValueError as error:
        return Fault("not valid JSON", str(error).replace("line 1 ", ""))


_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def _document(file: File) -> Values:
    """Streaming parsers stop at AMiner's stray commas and NumberInt(2011), so this steps from value to value."""
    text, at, line, open_arrays = "", 0, 1, 0

    def read_on() -> bool:
        nonlocal text, at
        file.check_record_size(len(text) - at)
        more = file.chunk(max(_CHUNK_CHARACTERS, len(text) - at))
        text, at = text[at:] + (_MONGO_NUMBER.sub(r"\1\2", more) if "Number" in more else more), 0
        return bool(more)

    def advance(to: int) -> None:
        nonlocal at, line
        at, line = to, line + text.count("\n", at, to)

    while at < len(text) or read_on():
        if (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() > at:
            advance(gap.end())
        elif text[at] == "[]"[open_arrays]:
            open_arrays = 1 - open_arrays
            advance(at + 1)
        else:
            try:
                value, end = _LENIENT.raw_decode(text, at)
            except json.JSONDecodeError as error:
                fault_line = line + text.count("\n", at, error.pos)
                may_be_incomplete = error.pos > len(text) - 20 or error.msg.startswith("Unterminated")
                if may_be_incomplete and read_on():
                    continue
                raise unreadable(file.name, f"line {fault_line} is cut short or not valid JSON") from error
            except (RecursionError, ValueError) as error:
                raise unreadable(file.name, f"line {line} has a value that is nested too deeply or too long") from error
            yield f"line {line}", value
            advance(end)
    if open_arrays:
        raise file.cut_short()
