"""BibTeX and BibLaTeX, with the extra fields of Scopus and Web of Science."""

import logging
import re
from collections.abc import Iterator, Mapping

from bibtexparser import model
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.splitter import Splitter

from convene.records import Author, Record
from etl.readers.entries import Entries, Fault
from etl.readers.files import File, unreadable
from etl.readers.people import author, share_addresses
from etl.readers.text import MAX_TEXT_CHARACTERS, from_latex, keywords, plain, split_list, year_in
from etl.readers.wos import add_orcids

START = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*[{(]", re.MULTILINE)
_VALUE_PART = re.compile(r'"([^"]*)"|\{([^{}]*)\}|([^\s#]+)')

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # What it would log comes back as a failed block.


def read(file: File) -> Entries:
    macros: dict[str, str] = {}
    for number, text, is_last in _pieces(file):
        for block in Splitter(text).split().blocks:
            if isinstance(block, model.ParsingFailedBlock):
                if not block.ignore_error_block:
                    if is_last and text.count("{") > text.count("}"):
                        raise file.cut_short()
                    yield f"line {number}", Fault("not valid BibTeX", text.partition("\n")[0][:100])
                    continue
                block = block.ignore_error_block  # A field or a key is repeated, which does no harm.
            if isinstance(block, model.String):
                macros[block.key.lower()] = _value(block.value, macros, file)
            elif isinstance(block, model.Entry):
                fields = {field.key.lower(): _value(field.value, macros, file) for field in block.fields}
                yield f"line {number}", _record(fields)


def _pieces(file: File) -> Iterator[tuple[int, str, bool]]:
    """One entry at a time, since the parser takes only whole texts."""
    lines: list[str] = []
    first, size = 1, 0
    for number, line in enumerate(file.lines(), 1):
        if START.match(line):
            yield first, "".join(lines), False
            lines, first, size = [], number, 0
        if not re.match(r"%|\s*%\s*(@|\w+\s*=)", line):
            lines.append(line)
            size += len(line)
            file.check_record_size(size)
    yield first, "".join(lines), True


def _value(written: str, macros: Mapping[str, str], file: File) -> str:
    if written[:1] + written[-1:] in {"{}", '""'} and not re.search(r'["}]\s*#\s', written):
        return written[1:-1]
    parts = [
        quoted or braced or macros.get(bare.lower(), bare) for quoted, braced, bare in _VALUE_PART.findall(written)
    ]
    if sum(map(len, parts)) > MAX_TEXT_CHARACTERS:  # Macros made of macros grow exponentially.
        raise unreadable(
            file.name, f"its macros make a value of over {MAX_TEXT_CHARACTERS:,} characters", "Shorten it."
        )
    return "".join(parts)


def _record(fields: Mapping[str, str]) -> Record:
    def text(*names: str) -> str:
        return from_latex(next(filter(None, map(fields.get, names)), ""))

    names = [" ".join(name.split()) for name in split_multiple_persons_names(fields.get("author", ""))]
    people = [author(name.replace("~", " ") if "\\~" not in name else name) for name in names]
    _add_addresses(dict(zip(names, people, strict=True)), text("affiliation", "affiliations"))
    add_orcids(people, text("orcid-numbers"))
    return Record(
        id="",
        authors=people,
        title=text("title"),
        abstract=text("abstract"),
        year=year_in(text("year", "date", "early access date", "earlyaccessdate")),
        venue=text("journal", "journaltitle", "booktitle"),
        doi=text("doi"),
        skills=[
            word
            for name in ("author_keywords", "keywords", "keyword", "keywords-plus")
            for word in keywords(plain(text(name)))
        ],
    )


def _add_addresses(by_name: Mapping[str, Author], addresses: str) -> None:
    """Web of Science writes "Family, Given; Family, Given, Address." on each line. Scopus names nobody."""
    for line in addresses.splitlines():
        *others, last = line.strip().split("; ")
        family, given, address = [*last.split(", ", 2), "", ""][:3]
        for name in [*others, f"{family}, {given}"]:
            if name in by_name and address:
                by_name[name].orgs.append(plain(address).rstrip("."))
    people = list(by_name.values())
    if not any(person.orgs for person in people) and "Author)," not in addresses:
        share_addresses(people, split_list(addresses, ";"))
