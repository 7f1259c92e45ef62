"""Small or crafted files that once took minutes or gigabytes. Each is read under a cap on memory and processor time."""

import gzip
import io
import json
import resource
import subprocess
import sys

import pytest
import xlsxwriter

MEMORY_BYTES, PROCESSOR_SECONDS = 500 * 2**20, 20
MANY = 100_000
READ = """
import sys
from pathlib import Path
from convene.errors import InvalidInputError
from etl.readers import read
try:
    print([getattr(item, "cause", "loaded") for item in read(Path(sys.argv[1]))])
except InvalidInputError as error:
    print(error)
"""


def native(**fields):
    return json.dumps({"id": "p1", "title": "Peat", "authors": ["Ann Lee"]} | fields) + "\n"


def workbook(**cells):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for place, text in cells.items():
            sheet.write(place, text)
    return content.getvalue()


def acl(title, doctype=""):
    return f'{doctype}<collection id="a"><paper id="1"><title>{title}</title></paper></collection>'


def bibtex(title):
    return f"@article{{a, author={{Ann Lee}}, title={title}}}\n"


def macros():
    return '@string{m0="peat"}\n' + "".join(f"@string{{m{n + 1}=m{n} # m{n}}}\n" for n in range(40)) + bibtex("m40")


def entities():
    declared = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))
    return acl("&e40;", f'<!DOCTYPE collection [<!ENTITY e0 "peat">{declared}]>')


def inverted_index():
    authorships = [{"author": {"display_name": "Ann Lee"}}]
    return native(id="W1", authorships=authorships, abstract_inverted_index={"w" * MANY: list(range(MANY))})


def shared_address():
    return f"title,authors,orgs\nPeat,{';'.join(f'Ann Lee{n}' for n in range(10_000))},{'x' * MANY}\n"


TABLE = {"A1": "title", "B1": "authors", "A2": "Peat", "B2": "Ann Lee"}
CASES = {
    "a gigabyte of blanks": (lambda: gzip.compress(native().encode()) + gzip.compress(b" " * 2**20) * 1024, "longer"),
    "a gigabyte of lines": (lambda: gzip.compress(native().encode() + b" " * 2**20 + b"\n") * 1024, "expands"),
    "nested JSON": (lambda: native()[:-2] + ', "more": ' + "[" * MANY + "]" * MANY + "}\n", "nested too deeply"),
    "nested XML": (lambda: acl("<i>" * MANY + "</i>" * MANY), "nested over"),
    "long XML": (lambda: acl("peat " * 7_000_000), "longer than"),
    "XML entities": (entities, "amplification"),
    "BibTeX macros": (macros, "macros make a value"),
    "long LaTeX": (lambda: bibtex("{" + '\\"a ' * 20 * MANY + "}"), "characters of text"),
    "an inverted index": (inverted_index, "characters of text"),
    "a shared address": (shared_address, "of addresses"),
    "many authors": (lambda: native(authors=[f"a{n}" for n in range(30_000)]), "20,000 authors"),
    "one author many times": (lambda: native(authors=[{"id": "a", "org": f"o{n}"} for n in range(MANY)]), "loaded"),
    "endless initials": (lambda: native(authors="Lee," + "A.," * 2 * MANY), "loaded"),
    "heaped accents": (lambda: native(title="a" + "\u0315\u0300" * 2 * MANY), "loaded"),
    "a sheet's last cell": (lambda: workbook(XFD1048576="x"), "no known format"),
    "a stray cell far down": (lambda: workbook(**TABLE, F1048576="x"), "loaded"),
    "a sheet of every cell": (lambda: workbook(**TABLE, XFD1048576="x"), "Cell limit"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_or_refused_within_the_caps(name, tmp_path):
    make, outcome = CASES[name]
    content = make()
    (file := tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = subprocess.run(
        [sys.executable, "-c", READ, file], preexec_fn=cap, capture_output=True, text=True, timeout=300
    )
    assert outcome in result.stdout, result.stdout + result.stderr
