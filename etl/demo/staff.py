"""Who works at the institute: each lab has two seniors who stay, and juniors who come and go."""

from dataclasses import dataclass
from itertools import count, product
from random import Random

from convene.records import Author
from etl.demo.catalogue import RESEARCH, WORDING, Department, Lab

YEARS = range(2014, 2026)
SENIORS = 2
JUNIOR_YEARS = 5


@dataclass(frozen=True, eq=False)
class Person:
    author: Author
    department: Department
    lab: Lab
    speciality: str
    years: range


def hire(random: Random) -> dict[str, list[Person]]:
    """Each lab's members, the head first."""
    families = ["".join(parts) for parts in product(WORDING.family_name_starts, WORDING.family_name_ends)]
    random.shuffle(families)
    numbers = count(1)

    def person(department: Department, lab: Lab, rank: int) -> Person:
        name = f"{random.choice(WORDING.given_names)} {families.pop()}"
        author = Author(name=name, id=f"demo-{next(numbers):03}", orgs=[department.name])
        start = random.choice(YEARS[: 1 - JUNIOR_YEARS])
        years = YEARS if rank < SENIORS else range(start, start + JUNIOR_YEARS)
        return Person(author, department, lab, lab.methods[rank % len(lab.methods)], years)

    return {
        name: [person(department, lab, rank) for rank in range(random.randint(5, 6))]
        for department in RESEARCH.departments
        for name, lab in department.labs.items()
    }
