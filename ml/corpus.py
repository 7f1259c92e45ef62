"""The search index: every work's terms, members and skills, as arrays derived from the graph."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Self

import numpy as np

from convene.works import Work
from ml.arrays import Ints, Mask
from ml.table import Table
from ml.terms import Terms, hashes, terms_of

TABLES = ("words", "pairs", "members", "skills", "venues")
UNDATED, PROFILE = 0, -1
WORKS_AT_ONCE = 20_000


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

    def updated(self, dropped: Iterable[str], added: Iterable[Work]) -> Self:
        """In the order of the ids, so that its history does not show. An added id must be new or dropped."""
        parts, coming = [self], iter(added)
        while some := list(islice(coming, WORKS_AT_ONCE)):
            parts.append(self.of(some))
        ids, digests = ([*chain.from_iterable(map(attrgetter(name), parts))] for name in ("ids", "digests"))
        gone = set(dropped)
        kept = [row for row, id in enumerate(self.ids) if id not in gone]
        order = sorted([*kept, *range(len(self), len(ids))], key=ids.__getitem__)
        new_rows = np.full(len(ids), -1, np.int32)
        new_rows[order] = np.arange(len(order))
        moves = np.split(new_rows, np.cumsum(list(map(len, parts)))[:-1])
        tables = {name: Table.merged([getattr(part, name) for part in parts], moves, len(order)) for name in TABLES}
        years = np.concatenate([part.years for part in parts])[order]
        return type(self)([ids[row] for row in order], [digests[row] for row in order], years, **tables)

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
