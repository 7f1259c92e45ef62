"""A seeded, invented network of any size, shaped like a real one: python -m bench.generated FILE

Fields hold labs, and labs hold people. Their sizes, the people's output, the teams and the words all have heavy tails.
Text, team sizes and people per paper follow the ACL Anthology. Every word and name is made of nonsense syllables.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import typer
from numpy.typing import NDArray

Ints = NDArray[np.int64]

MILLION = 1_000_000
AT_ONCE = 20_000
PAPERS_A_FIELD, PAPERS_A_LAB, PEOPLE_A_LAB, TOPICS_A_FIELD, TOPICS_A_PAPER = 1500, 16, 60, 400, 4
ABSTRACT_SHARE, ABSTRACT_UNITS, AFFILIATED_SHARE = 0.52, 125, 0.15
LAST_YEAR = 2025
SYLLABLES = [consonant + vowel for consonant in "zxqvkjbdgmnprt" for vowel in "aeiou"]
GLUE = ["the", "of", "and", "a", "to", "in", "we", "for", "on", "that", "is", "with", "this", "our", "are", "by"]
JOINTS = ["for", "of", "in", "with", "and", "from", "on"]


def word(number: int) -> str:
    """Common words are short."""
    rest, syllable = divmod(number, len(SYLLABLES))
    return SYLLABLES[syllable] + (word(rest - 1) if rest else "lynx")


def zipf(random: np.random.Generator, size: int | tuple[int, int], among: int, slope: float, head: float = 1) -> Ints:
    """Ranks below `among`, with chances that fall like (rank + head) ** -slope."""
    low, high = sorted([head ** (1 - slope), (among + head) ** (1 - slope)])
    ranks: NDArray[np.float64] = random.uniform(low, high, size) ** (1 / (1 - slope)) - head
    return ranks.astype(np.int64).clip(0, among - 1)


class Discipline:
    def __init__(self, papers: int, seed: int) -> None:
        random = np.random.default_rng([seed, 0])
        fields, labs = papers // PAPERS_A_FIELD + 1, papers // PAPERS_A_LAB + 1
        self._fields = np.sort(zipf(random, labs, fields, 0.7, head=3))
        """Of each lab, so that labs with near numbers are in one field."""
        output = (1 + random.pareto(1.3, labs)).clip(max=110)
        self._output = np.cumsum(output) / output.sum()
        self._words = np.array([word(number) for number in range(int(60 * papers**0.72))], object)
        parts = self._words[zipf(random, (fields * TOPICS_A_FIELD, 3), len(self._words), 1.2, head=200)]
        lengths = random.choice([1, 2, 3], len(parts), p=[0.1, 0.65, 0.25])
        self._topics = np.array([" ".join(part[:length]) for part, length in zip(parts, lengths, strict=True)], object)

    def records(self, random: np.random.Generator, numbers: range) -> Iterator[dict[str, object]]:
        labs = self._labs(random, len(numbers))
        topics = self._topics_of(random, labs)
        has_abstract = random.random(len(labs)) < ABSTRACT_SHARE
        lengths = random.gamma(9, ABSTRACT_UNITS / 9, len(labs)).astype(int) * has_abstract
        years = LAST_YEAR - random.exponential(9, len(labs)).clip(max=60).astype(int)
        venues = self._fields[labs] * 6 + zipf(random, len(labs), 12, 1.1)
        columns = self._titles(random, topics), self._prose(random, topics, lengths), self._teams(random, labs)
        for number, year, venue, title, abstract, team in zip(numbers, years.tolist(), venues, *columns, strict=True):
            facts = {"year": year, "venue": f"Journal of {word(venue).title()}", "authors": list(map(_person, team))}
            yield {"id": f"generated-{number}", "title": title, "abstract": abstract} | facts

    def tasks(self, random: np.random.Generator, count: int) -> list[str]:
        """Each is like the title and abstract of a paper that has not been written."""
        topics = self._topics_of(random, self._labs(random, count))
        abstracts = self._prose(random, topics, random.gamma(9, ABSTRACT_UNITS / 9, count).astype(int) + 10)
        return list(map(". ".join, zip(self._titles(random, topics), abstracts, strict=True)))

    def _labs(self, random: np.random.Generator, count: int) -> Ints:
        return np.searchsorted(self._output, random.random(count)).clip(max=len(self._output) - 1)

    def _teams(self, random: np.random.Generator, labs: Ints) -> list[list[int]]:
        """Most members are of the paper's lab, some of a lab nearby, and a few from anywhere."""
        sizes = np.rint(random.lognormal(1.22, 0.6, len(labs))).clip(min=1).astype(int)
        sizes[random.random(len(labs)) < 0.001] *= 20
        seats = np.repeat(labs, sizes)
        reach = random.random(len(seats))
        nearby = (self._output[seats] + random.laplace(0, 30 / len(self._output), len(seats))) % 1
        seats = np.where(reach < 0.2, np.searchsorted(self._output, nearby), seats)
        seats = np.where(reach < 0.04, self._labs(random, len(seats)), seats)
        people = seats * PEOPLE_A_LAB + zipf(random, len(seats), PEOPLE_A_LAB, 1.7, head=1.6)
        return [list(dict.fromkeys(team.tolist())) for team in np.split(people, np.cumsum(sizes)[:-1])]

    def _topics_of(self, random: np.random.Generator, labs: Ints) -> NDArray[np.object_]:
        """Each comes from the lab's favourites, its field's, or the whole discipline's."""
        shape = (len(labs), TOPICS_A_PAPER)
        scope = random.random(shape)
        rank = zipf(random, shape, TOPICS_A_FIELD, 1.1, head=2) + labs[:, None] * 37 * (scope < 0.4)
        of_field = self._fields[labs, None] * TOPICS_A_FIELD + rank % TOPICS_A_FIELD
        return self._topics[np.where(scope < 0.8, of_field, zipf(random, shape, len(self._topics), 1.1, head=5))]

    def _titles(self, random: np.random.Generator, topics: NDArray[np.object_]) -> list[str]:
        words = self._words[zipf(random, (len(topics), 2), len(self._words), 1.3, head=40)]
        joints = random.choice(JOINTS, (len(topics), 2)).tolist()
        return [
            f"{own[0]} {topic[0]} {joint[0]} {topic[1]} {joint[1]} {own[1]} {topic[2]}".capitalize()
            for own, topic, joint in zip(words, topics, joints, strict=True)
        ]

    def _prose(self, random: np.random.Generator, topics: NDArray[np.object_], lengths: Ints) -> list[str]:
        """A unit is a word or a topic, and may end a clause."""
        owners = np.repeat(np.arange(len(lengths)), lengths)
        units = self._words[zipf(random, len(owners), len(self._words), 1.42, head=40)]
        kind = random.random(len(units))
        is_glue, is_topic, is_last = kind < 0.4, kind > 0.93, (kind > 0.86) & (kind < 0.95)
        units[is_glue] = np.array(GLUE, object)[zipf(random, int(is_glue.sum()), len(GLUE), 0.9)]
        units[is_topic] = topics[owners[is_topic], random.integers(TOPICS_A_PAPER, size=is_topic.sum())]
        units[is_last] += np.array([".", ","], object)[random.integers(2, size=is_last.sum())]
        return [" ".join(units[start:end]).capitalize() for start, end in pairwise([0, *np.cumsum(lengths)])]


def _person(number: int) -> dict[str, str]:
    mixed = number * 2_654_435_761 % 1_000_003
    name = f"{word(mixed % 4999)} {word(int((mixed / 1_000_003) ** 3 * 400_000))}".title()
    place = {"org": f"{word(number // PEOPLE_A_LAB % 4001).title()} University"}
    return {"id": f"person-{number}", "name": name} | (place if mixed % 100 < 100 * AFFILIATED_SHARE else {})


def write(path: Path, papers: int = MILLION, seed: int = 0) -> None:
    """Writes native records."""
    discipline, random = Discipline(papers, seed), np.random.default_rng([seed, 1])
    with path.open("wb") as file:
        for start in range(0, papers, AT_ONCE):
            records = discipline.records(random, range(start, min(start + AT_ONCE, papers)))
            file.write(msgspec.json.Encoder().encode_lines(records))


def tasks(count: int, papers: int = MILLION, seed: int = 0) -> list[str]:
    """Distinct requests that suit the network of that size and seed."""
    return Discipline(papers, seed).tasks(np.random.default_rng([seed, 2]), count)


if __name__ == "__main__":
    typer.run(write)
