from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
from hypothesis import given, settings, strategies
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from etl.demo import TASK, records


def pairs(projects):
    return [pair for project in projects for pair in combinations(project.authors, 2)]


def test_a_seed_decides_the_institute():
    assert records(1) == records(1) != records(2)


@settings(max_examples=15)
@given(strategies.integers(0, 2**32))
def test_any_seed_gives_whole_and_distinct_records(seed):
    projects = records(seed)
    people = {(author.id, author.name) for project in projects for author in project.authors}

    assert 350 <= len(projects) == len({p.id for p in projects}) == len({p.title for p in projects}) <= 450
    assert 135 <= len(people) == len(dict(people)) == len({name for _, name in people}) <= 162
    for project in projects:
        assert len({author.id for author in project.authors}) == len(project.authors)
        assert 2014 <= project.year <= 2025
        assert all(skill in project.abstract for skill in project.skills)


def test_departments_are_communities_that_a_few_people_join_into_one_network():
    ties = pairs(records())
    across = [(a, b) for a, b in ties if a.orgs != b.orgs]
    ids, ends = np.unique([(a.id, b.id) for a, b in ties], return_inverse=True)
    graph = coo_array((np.ones(len(ties)), tuple(ends.reshape(-1, 2).T)), shape=(len(ids), len(ids)))

    assert 0.02 < len(across) / len(ties) < 0.15
    assert len(Counter(broker.id for broker, _ in across)) <= 10
    assert connected_components(graph, directed=False)[0] == 1


def test_the_example_task_needs_two_departments():
    homes = defaultdict(Counter)
    for project in records():
        homes[project.skills[0]].update(project.authors[0].orgs)

    assert len({count.most_common(1)[0][0] for skill, count in homes.items() if skill in TASK}) == 2
