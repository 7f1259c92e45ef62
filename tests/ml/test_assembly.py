from itertools import combinations, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.assembly import best_team, covering_size, likeliest_size, unlike
from ml.objective import Measures, Objective
from ml.rules import Quota, Variety
from ml.seating import Bench, seat


def random_objective(random, people):
    affinity = np.triu(random.random((people, people)) * (random.random((people, people)) < 0.4), 1)
    depth = random.random((people, 4)) * (random.random((people, 4)) < 0.3)
    weights = Measures(*random.choice([0.25, 1, 2], 3))
    ids = [f"p{number}" for number in range(people)]
    return Objective(ids, random.random(people), depth, random.dirichlet([1] * 4), affinity + affinity.T, weights)


def random_rules(random, ids):
    def some(share):
        return {id for id in ids if random.random() < share}

    rules = [
        Quota([some(0.2) for _ in range(5)], most=1),
        Quota([some(0.2) for _ in range(2)], least=1),
        Quota([some(0.3)], least=2),
        Quota([some(0.2)], most=0),
        Variety([some(0.15) for _ in range(5)], least=random.integers(2, 5)),
    ]
    return [rule for rule in rules if random.random() < 0.4]


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(4, 16), st.integers(1, 5), st.integers(0, 2))
def test_the_assembler_agrees_with_brute_force(seed, people, size, pinned):
    random = np.random.default_rng(seed)
    objective = random_objective(random, people)
    rules, fixed = random_rules(random, objective.ids), objective.ids[:pinned]
    teams = [team for team in combinations(objective.ids, size) if set(fixed) <= set(team)]
    teams.sort(key=objective.value, reverse=True)
    best = next((team for team in teams if all(rule.holds(team) for rule in rules)), None)

    team = best_team(objective, size, rules, fixed)

    assert (team is None) == (best is None)
    if team:
        assert len(set(team)) == size
        assert set(fixed) <= set(team)
        assert all(rule.holds(team) for rule in rules)
        assert objective.value(team) >= 0.99 * objective.value(best)


@given(st.integers(0, 1000), st.integers(2, 5), st.integers(0, 1))
def test_an_alternative_shares_at_most_half_of_the_free_places(seed, size, pinned):
    objective = random_objective(np.random.default_rng(seed), 12)
    fixed = objective.ids[:pinned]
    first = best_team(objective, size, fixed=fixed)
    second = best_team(objective, size, [unlike(first, fixed)], fixed)
    assert len(set(first) & set(second)) - pinned <= (size - pinned) // 2


def test_a_person_with_two_groups_stands_for_one():
    variety = Variety([{"a", "b"}, {"a"}], least=2)
    assert not variety.holds(["a", "c"])
    assert variety.holds(["a", "b"])


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_panels_are_seated_as_well_as_brute_force_can(seed):
    random, people = np.random.default_rng(seed), "abcde"
    caps = dict(zip(people, random.integers(0, 3, 5), strict=True))
    benches = [
        Bench(
            dict(zip(people, random.random(5), strict=True)), 2, [Quota([set(random.choice([*people], 2))], most=1)], []
        )
        for _ in range(3)
    ]

    def merit(panels):
        seated = [(bench, id) for bench, panel in zip(benches, panels, strict=True) for id in panel]
        return len(seated), sum(bench.fit[id] for bench, id in seated)

    def is_within_caps(panels):
        return all(sum(id in panel for panel in panels) <= caps[id] for id in people)

    parts = [panel for size in range(3) for panel in combinations(people, size)]
    choices = product(*([panel for panel in parts if bench.rules[0].holds(panel)] for bench in benches))
    most, best_fit = max(map(merit, filter(is_within_caps, choices)))

    panels = seat(benches, caps.get)

    assert is_within_caps(panels)
    assert all(bench.rules[0].holds(panel) for bench, panel in zip(benches, panels, strict=True))
    assert merit(panels)[0] == most
    assert merit(panels)[1] >= 0.99 * best_fit


def test_size_follows_the_probabilities():
    assert likeliest_size(np.array([0.9, 0.9, 0.9, 0.01, 0.01]), usual_size=5) == 3
    assert likeliest_size(np.full(50, 0.02), usual_size=4) == 4


def test_the_covering_size_ignores_what_nobody_covers():
    assert covering_size(np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]], bool)) == 2
