"""Pairwise precision and recall of identity resolution, on native records whose author ids are hidden.

python -m bench.identity ../shared/corpora/vis.jsonl.zst
"""

import re
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from enum import StrEnum
from pathlib import Path

import typer
from xxhash import xxh3_64_intdigest

from convene.records import Author, Record
from etl.identity import Mention, block_of, resolve
from etl.readers import read


class Half(StrEnum):
    """Of the name blocks, split by a hash."""

    TUNING = "tuning"
    HELD_OUT = "held-out"


def initials(name: str) -> list[str]:
    return [f"{part[0]}." for word in name.split()[:-1] for part in re.findall(r"[^\W\d][^.-]*", word)]


SPELLINGS: dict[str, Callable[[str], str]] = {
    "all initials (K. L. Ma)": lambda name: " ".join([*initials(name), name.split()[-1]]),
    "first initial (K. Ma)": lambda name: " ".join([*initials(name)[:1], name.split()[-1]]),
    "full names": lambda name: name,
}


def pairs(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def scores(found: list[str], truth: list[str]) -> str:
    right = pairs(zip(found, truth, strict=True))
    return f"precision {right / pairs(found):.3f}, recall {right / pairs(truth):.3f}"


def half_of(author: Author) -> Half:
    return list(Half)[xxh3_64_intdigest(block_of(author).encode()) % 2]


def main(corpus: Path, half: Half = Half.HELD_OUT) -> None:
    records = [record for record in read(corpus) if isinstance(record, Record)]
    for spelling, spell in SPELLINGS.items():
        mentions, truth = [], []
        for record in records:
            hidden = [Author(spell(author.name)) for author in record.authors]
            for known, author in zip(record.authors, hidden, strict=True):
                if half_of(known) == half:
                    mentions.append(Mention(record.id, author, hidden, record.year))
                    truth.append(known.id)
        started = time.process_time()
        experts = resolve(mentions)
        seconds = time.process_time() - started
        print(f"{spelling}: {scores(experts, truth)}")
        print(f"  by equal names alone: {scores([mention.author.name for mention in mentions], truth)}")
        print(f"  {len(mentions):,} mentions, {seconds:.1f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
