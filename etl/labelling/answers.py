"""Every answer that a model has given, so that none is paid for twice."""

import sqlite3
from pathlib import Path

import msgspec
from xxhash import xxh3_128_digest

from convene.errors import ConveneError
from etl.labelling.questions import Question


class Answers:
    """Keeps a hash of each question, and so no paper's text."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._store = path, sqlite3.connect(path, isolation_level=None)
        self._run("PRAGMA journal_mode = WAL")
        self._run("PRAGMA synchronous = NORMAL")
        self._run("CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, answer TEXT NOT NULL)")

    def get(self, model: str, question: Question) -> str | None:
        return self._run("SELECT answer FROM answers WHERE question = ?", _key(model, question))

    def put(self, model: str, question: Question, answer: str) -> None:
        self._run("REPLACE INTO answers VALUES (?, ?)", _key(model, question), answer)

    def close(self) -> None:
        self._store.close()

    def _run(self, statement: str, *values: object) -> str | None:
        try:
            rows = self._store.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            remedy = "Free some disk space or, if the file is damaged, delete it: stored labels stay."
            raise ConveneError(f"Cannot keep the model's answers in {self._path}: {error}. {remedy}") from error
        return rows[0][0] if rows else None


def _key(model: str, question: Question) -> bytes:
    return xxh3_128_digest(msgspec.json.encode([model, question.instructions, question.data]))
