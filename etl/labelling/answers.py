"""Every answer that a model has given, so that none is paid for twice."""

import sqlite3
from pathlib import Path

import msgspec
from xxhash import xxh3_128_digest

from etl.labelling.questions import Question


class Answers:
    """Keeps a hash of each question, and so no paper's text."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._store = sqlite3.connect(path, isolation_level=None)
        self._store.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, answer TEXT NOT NULL)"
        )

    def get(self, model: str, question: Question) -> str | None:
        row = self._store.execute("SELECT answer FROM answers WHERE question = ?", [_key(model, question)]).fetchone()
        return row[0] if row else None

    def put(self, model: str, question: Question, answer: str) -> None:
        self._store.execute("REPLACE INTO answers VALUES (?, ?)", [_key(model, question), answer])

    def close(self) -> None:
        self._store.close()


def _key(model: str, question: Question) -> bytes:
    return xxh3_128_digest(msgspec.json.encode([model, question.instructions, question.data]))
