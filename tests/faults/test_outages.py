"""Neo4j goes away under a busy server."""

import time

import pytest
from grpc import StatusCode

from convene.errors import UnavailableError
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK
from graph.managed.server import ManagedServer
from tests.commands import serve
from tests.faults.doomed import kill_neo4j
from tests.faults.homes import EXPERTS, scores
from tests.faults.traffic import answered, traffic
from tests.waiting import eventually


def test_requests_fail_or_are_right_and_the_service_recovers_by_itself(institute, tmp_path):
    with serve(institute.settings, tmp_path / "log", "--workers=2") as server:
        applicant, *others = (id for id, _ in scores(server.client.find_experts(EXPERTS)))
        check = pb.CheckConflictsRequest(applicants=[applicant], people=others, window={"months": 1200})
        constraints = pb.Constraints(independent_of=[applicant], window=check.window)
        questions = {
            "team": lambda client: client.form_team(pb.FormTeamRequest(task=TASK, constraints=constraints)),
            "conflicts": lambda client: client.check_conflicts(check),
        }
        expected = {name: ask(server.client) for name, ask in questions.items()}
        conflicted = {conflict.person.id for conflict in expected["conflicts"].conflicts}
        assert conflicted
        assert conflicted.isdisjoint(member.id for member in expected["team"].teams[0].members)

        with traffic(server.grpc, questions, clients=6, pause=0.1) as outcomes:
            eventually(lambda: len(outcomes) > 12)
            kill_neo4j(institute.folder)
            killed = time.monotonic()
            eventually(lambda: len(answered(outcomes, since=killed)) > 24, seconds=180)

        failures = [outcome for outcome in outcomes if outcome.status is not StatusCode.OK]
        assert {failure.status for failure in failures} == {StatusCode.UNAVAILABLE}
        assert len(failures) > 12, "requests waited for Neo4j, where they should have failed at once"
        assert all(outcome.answer == expected[outcome.question] for outcome in answered(outcomes, since=0))

        institute.run("db", "stop")  # On purpose, so it stays stopped.
        with pytest.raises(UnavailableError, match="convene db start"):
            server.client.find_experts(EXPERTS)
        (neo4j := ManagedServer(institute.settings)).revive()
        assert not neo4j.running()
