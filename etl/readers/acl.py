"""The ACL Anthology's XML."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from convene.records import Author, Record
from etl.readers.entries import Entries
from etl.readers.files import File, unreadable
from etl.readers.people import author
from etl.readers.text import year_in

START = re.compile(r"\A\s*(?=<).*?<collection\s+id\s*=", re.DOTALL)
CHUNK_CHARACTERS = 1 << 16
MAX_DEPTH = 1000


def read(file: File) -> Entries:
    ids = {"collection": "", "volume": ""}
    meta = Element("meta")
    try:
        for event, element in _events(file):
            if event == "start":
                if element.tag in ids:
                    ids[element.tag] = element.get("id", "")
            elif element.tag == "meta":
                meta = element
            elif element.tag == "paper":
                id = f"{ids['collection']}-{ids['volume']}.{element.get('id')}"
                if element.find("retracted") is None and element.find("removed") is None:
                    yield f"paper {id}", _record(id, element, meta)
                element.clear()
    except ParseError as error:
        raise unreadable(file.name, f"it is not well-formed XML ({error})") from error


def _events(file: File) -> Iterator[Any]:
    parser: XMLPullParser[Element] = XMLPullParser(events=("start", "end"))
    size = depth = 0
    while text := file.chunk(CHUNK_CHARACTERS):
        file.check_record_size(size := size + len(text))
        parser.feed(text)
        events: list[Any] = list(parser.read_events())
        for event, element in events:
            if (depth := depth + (1 if event == "start" else -1)) > MAX_DEPTH:
                raise unreadable(file.name, f"its elements are nested over {MAX_DEPTH:,} deep")
            if element.tag == "paper":
                size = 0
            yield event, element
    parser.close()


def _record(id: str, paper: Element, meta: Element) -> Record:
    return Record(
        id=f"acl:{id}",
        authors=[_author(element) for element in paper.findall("author")],
        title=_text(paper, "title"),
        abstract=_text(paper, "abstract"),
        year=year_in(_text(paper, "year") or _text(meta, "year")),
        venue=_text(meta, "venue") or _text(meta, "booktitle"),
        doi=_text(paper, "doi"),
    )


def _author(element: Element) -> Author:
    name = f"{_text(element, 'last')}, {_text(element, 'first')}"
    return author(name, element.get("id", ""), element.get("orcid", ""), [_text(element, "affiliation")], "acl")


def _text(parent: Element, tag: str) -> str:
    element = parent.find(tag)
    return "" if element is None else "".join(element.itertext())
