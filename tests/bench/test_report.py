import json

import pytest

from bench.report import Breakdown, Load, Report, Target
from bench.targets import growth


@pytest.mark.parametrize(
    ("ours", "wording", "is_met"),
    [
        (5.0, "faster", True),
        (6.0, "faster", False),
        (20.0, "at least", True),
        (19.0, "at least", False),
        (20.0, "at most", True),
        (21.0, "at most", False),
    ],
)
def test_a_target_is_met_on_the_right_side_of_its_goal(ours, wording, is_met):
    report = Report([Target("work", ours, "peer", 10.0, "ms", 2, wording)])
    assert report.as_markdown().endswith("| yes |" if is_met else "| no |")
    assert json.loads(json.dumps(report.as_json()))["targets"][0]["is_met"] is is_met


def test_growth_compares_only_like_with_like():
    figures = [
        Breakdown("acl", "untrained", "FormTeam", 10, 20, {}),
        Breakdown("acl", "quick", "FindExperts", 5, 20, {}),
        Breakdown("million", "untrained", "FormTeam", 30, 90, {}),
        Breakdown("million", "untrained", "FindExperts", 20, 90, {}),
        Load("acl", 100, 10, 1),
        Load("million", 1000, 120, 8),
    ]
    assert [target.ratio for target in growth(Report(figures))] == pytest.approx([3, 1.2, 0.5])
