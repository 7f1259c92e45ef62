"""The search index: every work's terms, members and skills, as arrays derived from the graph."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from convene.works import Work
from ml.arrays import Ints, Mask
from ml.table import Table
from ml.terms import Terms, hashes, terms_of

TABLES = ("words", "pairs", "members", "skills", "venues")
UNDATED, PROFILE = 0, -1


@dataclass(frozen=True)
class Corpus:
    ids: list[str]
    digests: list[str]
    years: Ints
    """A year, UNDATED or PROFILE."""
    words: Table
    pairs: Table
    members: Table
    skills: Table
    venues: Table

    @classmethod
    def of(cls, works: Sequence[Work]) -> Self:
        words, pairs = terms_of(". ".join([work.text, *work.skills]) for work in works)
        return cls(
            ids=[work.id for work in works],
            digests=[work.digest for work in works],
            years=np.array([PROFILE if work.is_profile else work.year or UNDATED for work in works], np.int32),
            words=Table.of_terms(len(works), *words),
            pairs=Table.of_terms(len(works), *pairs),
            members=Table.of_lists([work.members for work in works]),
            skills=Table.of_lists([work.skills for work in works]),
            venues=Table.of_lists([[work.venue] if work.venue else [] for work in works]),
        )

    @classmethod
    def merged(cls, parts: Iterable["Corpus"], digests: Collection[tuple[str, str]]) -> Self:
        """The works of `parts` that have one of these (id, digest), in an order that their history cannot affect."""
        parts = list(parts)
        found = {
            key: (number, row)
            for number, part in enumerate(parts)
            for row, key in enumerate(zip(part.ids, part.digests, strict=True))
            if key in digests
        }
        keys = sorted(found)
        moves = [np.full(len(part), -1, np.int32) for part in parts]
        years = np.zeros(len(keys), np.int32)
        for new_row, (number, row) in enumerate(map(found.__getitem__, keys)):
            moves[number][row] = new_row
        for part, move in zip(parts, moves, strict=True):
            years[move[move >= 0]] = part.years[move >= 0]
        tables = {
            name: Table.merged(
                [(getattr(part, name), move) for part, move in zip(parts, moves, strict=True)], len(keys)
            )
            for name in TABLES
        }
        return cls([id for id, _ in keys], [digest for _, digest in keys], years, **tables)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def keys(self) -> Terms:
        """A number for each work that changes with its content, and names nothing."""
        return hashes(f"{id} {digest}" for id, digest in zip(self.ids, self.digests, strict=True))

    @cached_property
    def is_profile(self) -> Mask:
        return np.equal(self.years, PROFILE)

    @cached_property
    def team_sizes(self) -> Ints:
        return np.diff(self.members.rows.indptr)

    def save(self, folder: Path) -> None:
        (folder / "works.json").write_text(json.dumps([self.ids, self.digests, self.years.tolist()]))
        for name in TABLES:
            getattr(self, name).save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        ids, digests, years = json.loads((folder / "works.json").read_bytes())
        tables = {name: Table.load(folder / name, len(ids)) for name in TABLES}
        return cls(ids, digests, np.array(years, np.int32), **tables)
