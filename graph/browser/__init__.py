"""Convene's way into Neo4j Browser: a page that hands it a style sheet and ready queries."""

import json
import tomllib
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

ENTRANCE = "browser/convene.html"
PAGE = '<!doctype html><title>Neo4j Browser</title><script type="module" src="convene.js"></script>'


def ready_queries() -> dict[str, str]:
    """Cypher, by title."""
    return {query["title"]: query["cypher"] for query in tomllib.loads(_read("queries.toml"))["query"]}


def install(browser_jar: Path, neo4j_home: Path) -> None:
    """Puts Browser and the page where Neo4j looks for them. From a jar, it serves no path with a space in it."""
    content = {"style": json.loads(_read("style.json")), "queries": ready_queries()}
    (neo4j_home / "web").mkdir(exist_ok=True)
    with ZipFile(browser_jar) as jar, ZipFile(neo4j_home / "web" / "neo4j-browser.zip", "w") as pages:
        for name in sorted(jar.namelist()):  # Neo4j needs each folder before its files.
            if name.startswith("browser/"):
                pages.writestr(name, jar.read(name))
        pages.writestr(ENTRANCE, PAGE)
        pages.writestr("browser/convene.js", _read("convene.js"))
        pages.writestr("browser/convene.json", json.dumps(content))


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text()
