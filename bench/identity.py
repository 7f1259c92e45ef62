"""Pairwise precision and recall of identity resolution, on native records whose author ids are hidden.

python -m bench.identity ../shared/corpora/vis.jsonl.zst
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import StrEnum
from pathlib import Path

import numpy as np
import typer
from xxhash import xxh3_64_intdigest

from convene.names import Name, name_of
from convene.records import Author, Record
from etl.identity import Mention, block_of, resolve
from etl.readers import read

DRAWS, WORST = 500, 10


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


def intervals(found: list[str], truth: list[str], blocks: list[str]) -> str:
    """95% intervals, from drawing the name blocks anew. Pairs grow with the square of a person's papers."""
    seats = defaultdict(list)
    for block, *seat in zip(blocks, found, truth, strict=True):
        seats[block].append(tuple(seat))
    counts = np.array([[pairs(each), *map(pairs, zip(*each, strict=True))] for each in seats.values()])
    right, joined, true = counts[np.random.default_rng(0).integers(len(counts), size=(len(counts), DRAWS))].sum(0).T
    precision, recall = np.percentile([right / joined, right / true], [2.5, 97.5], axis=1).T
    return "precision {:.3f} to {:.3f}, recall {:.3f} to {:.3f}".format(*precision, *recall)


def causes(found: list[str], truth: list[str], full_names: list[Name]) -> str:
    missed = Counter({id: count * (count - 1) // 2 for id, count in Counter(truth).items()})
    for (_, id), count in Counter(zip(found, truth, strict=True)).items():
        missed[id] -= count * (count - 1) // 2
    worst = sum(count for _, count in missed.most_common(WORST)) / missed.total()
    named = [(expert, name.family, name.first) for expert, name in zip(found, full_names, strict=True)]
    wrong = pairs(found) - pairs(zip(found, truth, strict=True))
    namesakes = (pairs(named) - pairs(zip(named, truth, strict=True))) / wrong
    return f"{WORST} people hold {worst:.0%} of missed pairs; {namesakes:.0%} of wrong ones share first and last names"


def half_of(author: Author) -> Half:
    return list(Half)[xxh3_64_intdigest(block_of(author).encode()) % 2]


def main(corpus: Path, half: Half = Half.HELD_OUT) -> None:
    records = [record for record in read(corpus) if isinstance(record, Record)]
    for spelling, spell in SPELLINGS.items():
        mentions, truth, names = [], [], []
        for record in records:
            hidden = [Author(spell(author.name)) for author in record.authors]
            for known, author in zip(record.authors, hidden, strict=True):
                if half_of(known) == half:
                    mentions.append(Mention(record.id, author, hidden, record.year))
                    truth.append(known.id)
                    names.append(name_of(known))
        started = time.process_time()
        experts = resolve(mentions)
        seconds = time.process_time() - started
        print(f"{spelling}: {scores(experts, truth)}")
        print(f"  {intervals(experts, truth, [name.block for name in names])}")
        print(f"  {causes(experts, truth, names)}")
        print(f"  by equal names alone: {scores([mention.author.name for mention in mentions], truth)}")
        print(f"  {len(mentions):,} mentions, {seconds:.1f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
