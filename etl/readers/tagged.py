"""The shape that RIS, MEDLINE and Web of Science share: a tag starts a value, and other lines continue it."""

import re
from collections.abc import Iterator

from etl.readers.files import File


class Fields:
    def __init__(self) -> None:
        self.in_order: list[tuple[str, list[str]]] = []

    def lines(self, *tags: str) -> list[str]:
        """Of the first of the tags that has any."""
        return [line for value in self._values(tags) for line in value if line]

    def values(self, *tags: str) -> list[str]:
        """One for each time that the tag stands, with its wrapped lines joined."""
        return [" ".join(value).strip() for value in self._values(tags)]

    def text(self, *tags: str) -> str:
        return next(iter(self.values(*tags)), "")

    def _values(self, tags: tuple[str, ...]) -> list[list[str]]:
        for wanted in tags:
            if found := [value for tag, value in self.in_order if tag == wanted and any(value)]:
                return found
        return []


def tagged_records(file: File, tag_line: re.Pattern[str], first: str, last: str) -> Iterator[tuple[str, Fields]]:
    """A record runs from its `first` tag to its `last`, or to the next record."""
    fields: Fields | None = None
    place, size, ended_before = "", 0, False
    line = ""
    for number, line in enumerate(file.lines(), 1):
        tagged = tag_line.match(line)
        if tagged and tagged[1] == first:
            if fields:
                yield place, fields
            fields, place, size = Fields(), f"line {number}", 0
        if not fields:
            continue
        size += len(line)
        file.check_record_size(size)
        if not tagged:
            fields.in_order[-1][1].append(line.strip())
        elif tagged[1] == last:
            yield place, fields
            fields, ended_before = None, True
        else:
            fields.in_order.append((tagged[1], [line[tagged.end() :].strip()]))
    if fields:
        if ended_before or not line.endswith("\n"):
            raise file.cut_short()
        yield place, fields
