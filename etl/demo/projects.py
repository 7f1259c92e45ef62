"""The institute's projects. Most stay within a lab, some borrow a neighbour, and a few join two fields."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from convene.records import Record
from etl.demo.catalogue import RESEARCH, WORDING
from etl.demo.staff import SENIORS, YEARS, Person, hire

PROJECTS_PER_BRIDGE = 4
HEAD_SIGNS = 0.6
NEIGHBOUR_JOINS = 0.25

Staff = dict[str, list[Person]]


@dataclass(frozen=True)
class Project:
    team: list[Person]
    """The lead comes first. The first two specialities are the project's methods."""
    year: int
    problems: dict[str, str]


def records(seed: int = 0) -> list[Record]:
    """About 400 projects by about 150 people, the same for the same seed."""
    random = Random(seed)
    staff = hire(random)
    projects = [*_lab_projects(staff, random), *_joint_projects(staff, random), *_solo_projects(staff, random)]
    projects.sort(key=lambda project: project.year)
    titles: set[str] = set()
    return [_write_up(f"demo-p{number:03}", project, titles, random) for number, project in enumerate(projects, 1)]


def _lab_projects(staff: Staff, random: Random) -> Iterator[Project]:
    for members in staff.values():
        head = members[0]
        neighbours = [person for name in head.department.labs for person in staff[name] if person not in members]
        for lead in members:
            for year in random.sample(lead.years, random.choice((2, 2, 3))):
                team = [lead, *_some([person for person in members[1:] if person is not lead], year, random)]
                if random.random() < NEIGHBOUR_JOINS:
                    team += _some(neighbours, year, random)[:1]
                if lead is not head and (len(team) == 1 or random.random() < HEAD_SIGNS):
                    team.append(head)
                yield Project(team, year, lead.lab.problems)


def _joint_projects(staff: Staff, random: Random) -> Iterator[Project]:
    for bridge in RESEARCH.bridges:
        home, away = (staff[name] for name in bridge.labs)
        broker = home[SENIORS - 1]
        for year in random.sample(YEARS[len(YEARS) // 3 :], PROJECTS_PER_BRIDGE):
            yield Project([broker, *_some(away, year, random)], year, bridge.problems)


def _solo_projects(staff: Staff, random: Random) -> Iterator[Project]:
    for department in RESEARCH.departments:
        person = staff[next(iter(department.labs))][-1]
        yield Project([replace(person, speciality=department.rarity)], random.choice(person.years), person.lab.problems)


def _some(people: list[Person], year: int, random: Random) -> list[Person]:
    present = [person for person in people if year in person.years]
    return random.sample(present, min(len(present), random.randint(1, 2)))


def _write_up(record_id: str, project: Project, used_titles: set[str], random: Random) -> Record:
    lead = project.team[0]
    methods = list(dict.fromkeys(person.speciality for person in project.team))
    if len(methods) == 1:
        methods.append(random.choice([method for method in lead.lab.methods if method not in methods]))
    problem, topic = random.choice(list(project.problems.items()))
    words = {
        "problem": problem,
        "topic": topic,
        "method": methods[0],
        "second_method": methods[1],
        "evidence": random.choice(lead.lab.evidence),
        "outcome": random.choice(lead.lab.outcomes),
        "percent": random.randint(6, 38),
    }
    titles = [template.format_map(words) for template in WORDING.titles]
    title = random.choice([title for title in titles if title not in used_titles])
    used_titles.add(title)
    return Record(
        id=record_id,
        authors=[person.author for person in project.team],
        title=title[0].upper() + title[1:],
        abstract=" ".join(random.choice(sentences).format_map(words) for sentences in WORDING.abstract).strip(),
        year=project.year,
        venue=random.choice(lead.department.venues),
        skills=[methods[0], topic, methods[1]],
    )
