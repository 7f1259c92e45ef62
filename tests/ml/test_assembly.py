from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ml.assembly import Measures, Objective, assemble, likeliest_size


def random_objective(seed, people):
    random = np.random.default_rng(seed)
    closeness = np.triu(random.random((people, people)), 1)
    depth = random.random((people, 3)) * (random.random((people, 3)) < 0.3)
    return Objective(random.random(people), depth, closeness + closeness.T, Measures(1, 1, 0.5))


@given(st.integers(0, 1000), st.integers(4, 12), st.integers(1, 4), st.booleans())
def test_teams_are_whole_and_distinct(seed, people, size, pin):
    fixed = [people - 1] if pin else []
    teams = assemble(random_objective(seed, people), size, fixed, 3)
    assert teams
    assert all(len(set(team)) == size and set(fixed) <= set(team) for team in teams)
    for one, other in combinations(teams, 2):
        assert len(set(one) & set(other)) - len(fixed) <= (size - len(fixed)) // 2


def test_size_follows_the_probabilities():
    assert likeliest_size(np.array([0.9, 0.9, 0.9, 0.01, 0.01]), usual_size=5) == 3
    assert likeliest_size(np.full(50, 0.02), usual_size=4) == 4
