"""Convene's way into Neo4j Browser: a page that hands it a style sheet and ready queries."""

import json
import shutil
import tomllib
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

ENTRANCE = "browser/convene.html"
PAGE = '<!doctype html><title>Neo4j Browser</title><script type="module" src="convene.js"></script>'


def ready_queries() -> dict[str, str]:
    """Cypher, by title."""
    return {query["title"]: query["cypher"] for query in tomllib.loads(_read("queries.toml"))["query"]}


def with_entrance(browser_jar: Path, folder: Path) -> Path:
    """A copy of Browser's jar that also holds the page, since Neo4j serves pages from that jar alone."""
    copy = shutil.copyfile(browser_jar, folder / "browser.jar")
    content = {"style": json.loads(_read("style.json")), "queries": ready_queries()}
    with ZipFile(copy, "a") as jar:
        jar.writestr(ENTRANCE, PAGE)
        jar.writestr("browser/convene.js", _read("convene.js"))
        jar.writestr("browser/convene.json", json.dumps(content))
    return copy


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text()
