import pytest

from convene.works import Work
from ml.evaluation.metrics import Answer, Judge, estimates
from ml.evaluation.splits import splits


def work(id, members, skills=()):
    return Work(id, "", "", "", 2020, "", list(members), list(skills))


def test_metrics_of_a_worked_example():
    judge = Judge([work("1", "ab", "x"), work("2", "cd", "y")], k=3)
    scores = judge.scores([work("3", "ad", "xz"), work("4", "ab", "x")], [Answer([*"bacd"], [*"abc"]), Answer([], [])])
    assert {name: values[0] for name, values in scores.items()} == pytest.approx(
        {
            "Recall@3": 1 / 2,
            "Precision@3": 1 / 3,
            "nDCG@3": 0.63093 / 1.63093,
            "MRR@3": 1 / 2,
            "MAP@3": 1 / 4,
            "team F1": 2 / 5,
            "coverage": 1 / 2,
            "collaboration": 1 / 3,
        },
        abs=1e-4,
    )
    assert {values[1] for values in scores.values()} == {0}
    assert judge.concentration([Answer([id], []) for id in "abcd"]) == pytest.approx(0)
    assert judge.concentration([Answer(["a"], [])] * 4) == pytest.approx(3 / 4)


def test_intervals_are_paired():
    estimate = estimates({"m": [0.1, 0.5, 0.9]}, {"m": [0.0, 0.4, 0.8]})["m"]
    assert estimate.margin == pytest.approx(4.3027 * 0.4 / 3**0.5, abs=1e-3)
    assert (estimate.difference, estimate.difference_margin) == pytest.approx((0.1, 0))


@pytest.mark.parametrize(("kind", "count"), [("time", 1), ("random", 1), ("folds", 3)])
def test_a_test_work_is_asked_once_and_never_in_its_history(demo_works, kind, count):
    made = list(splits(demo_works, kind, folds=3, most_tasks=1000, seed=0))
    asked = [test.id for split in made for test in split.tests]
    assert (len(made), len(asked)) == (count, len(set(asked)))
    for history, tests in made:
        assert {past.id for past in history}.isdisjoint(test.id for test in tests)
        assert (max(past.year for past in history) < min(test.year for test in tests)) == (kind == "time")
