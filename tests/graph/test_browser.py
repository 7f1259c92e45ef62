"""Each ready query on the demo institute, against an answer worked out from the records."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise, permutations

import pytest

from etl.demo import records
from etl.demo.catalogue import RESEARCH
from etl.ingest import ingest
from graph import console
from graph.browser import ready_queries
from graph.database import connect

PROJECTS = records()
HOLDERS, COLLEAGUES = defaultdict(set), defaultdict(set)
for project in PROJECTS:
    team = {author.id for author in project.authors}
    for skill in project.skills:
        HOLDERS[skill] |= team
    for one, other in permutations(team, 2):
        COLLEAGUES[one].add(other)


@pytest.fixture(scope="module")
def answers(fresh_settings):
    settings = fresh_settings()
    with connect(settings) as database:
        ingest(database, settings, PROJECTS)
        return {title: console.run(database, cypher, seconds=60) for title, cypher in ready_queries().items()}


def ids(rows):
    return {row["id"] for row in rows}


def steps(row):
    return [node["properties"].get("id") for node in row["path"]["nodes"]]


def around(people):
    return set().union(*(COLLEAGUES[person] for person in people))


def test_every_query_has_an_answer(answers):
    assert [title for title, rows in answers.items() if not rows] == []


def test_who_knows_what(answers):
    community = {row["person"]["properties"]["id"] for row in answers["The community around a topic"]}
    alone = {row["expertise"]: {row["id"]} for row in answers["Expertise held by one person alone"]}
    both = HOLDERS["satellite imagery"] & HOLDERS["rainfall-runoff modelling"]

    assert ids(answers["Who knows a topic"]) == community == HOLDERS["flood forecasting"]
    assert ids(answers["Who knows two topics at once"]) == both
    assert alone == {department.rarity: HOLDERS[department.rarity] for department in RESEARCH.departments}


def test_around_one_person(answers):
    closest = {steps(row)[1] for row in answers["One person's closest collaborators and main topics"]}
    strangers = around(COLLEAGUES["demo-001"]) - COLLEAGUES["demo-001"] - {"demo-001"}
    together = {p.id for p in PROJECTS if {"demo-001", "demo-002"} <= {author.id for author in p.authors}}

    assert closest == COLLEAGUES["demo-001"] | {None}
    assert ids(answers["People one has yet to work with, by shared collaborators"]) == strangers
    assert ids(answers["What two people wrote together"]) == together


def test_paths_and_brokers(answers):
    reached, distance = {"demo-001"}, 0
    while "demo-040" not in reached:
        reached, distance = around(reached), distance + 1
    for path in map(steps, answers["How one person reaches another"]):
        assert (path[0], path[-1], len(path)) == ("demo-001", "demo-040", distance + 1)
        assert all(other in COLLEAGUES[one] for one, other in pairwise(path))

    brokers = around(HOLDERS["flood forecasting"]) & around(HOLDERS["computer vision"])
    assert ids(answers["Brokers between two fields"]) == brokers


def test_the_whole_institute(answers):
    lately = Counter(skill for project in PROJECTS if project.year > 2022 for skill in project.skills)
    ties = {frozenset((a.id, a.orgs[0]) for a in pair) for p in PROJECTS for pair in combinations(p.authors, 2)}
    between = Counter(tuple(sorted(org for _, org in tie)) for tie in ties)
    strengths = [row["path"]["relationships"][0]["properties"]["strength"] for row in answers["The strongest ties"]]

    assert all(row["before"] < row["lately"] == lately[row["expertise"]] for row in answers["Topics on the rise"])
    assert {(row["first"], row["second"]): row["ties"] for row in answers["Which organizations work together"]} == {
        orgs: count for orgs, count in between.items() if orgs[0] != orgs[1]
    }
    assert strengths == sorted(strengths, reverse=True)
