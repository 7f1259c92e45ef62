"""Neo4j lets a query see a commit that is half applied. No answer may show it."""

from grpc import StatusCode
from msgspec.structs import replace

from cli.answering import open_pipeline
from cli.serving import serving
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK
from etl.ingest import ingest
from graph import conflicts
from server.service.access import Access
from tests.faults.homes import EXPERTS, INSTITUTE
from tests.faults.traffic import answered, traffic

STAYS = INSTITUTE[0].authors[0]
INDEPENDENT = pb.FindExpertsRequest(task=TASK, constraints={"independent_of": [STAYS.id], "window": {"months": 1200}})


def edition(number):
    """Each has other papers and people. All of one edition's authors have a conflict with STAYS."""
    return [
        replace(
            paper,
            id=f"{paper.id}/{number}",
            authors=[STAYS, *(replace(a, id=f"{a.id}/{number}") for a in paper.authors)],
        )
        for paper in INSTITUTE
    ]


def test_requests_during_changes_are_answered_whole(settings, request):
    questions = {
        "experts": lambda client: client.find_experts(EXPERTS).experts,
        "team": lambda client: [
            m for team in client.form_team(pb.FormTeamRequest(task=TASK)).teams for m in team.members
        ],
        "independent": lambda client: client.find_experts(INDEPENDENT).experts,
        "person": lambda client: [client.get_expert(pb.GetExpertRequest(id=STAYS.id))],
    }
    with open_pipeline(settings) as pipeline:
        ingest(pipeline.database, settings, edition(0), "ours")
        with serving(pipeline, Access()) as addresses, traffic(addresses.grpc, questions, clients=4) as outcomes:
            for number in range(1, 6 * request.config.getoption("--kill-points")):
                ingest(pipeline.database, settings, edition(number % 2), "ours", snapshot=True, confirmed=True)
                pipeline.library.sync()

    assert {(each.question, each.answer) for each in outcomes if each.status is not StatusCode.OK} == set()
    assert {outcome.question for outcome in outcomes if outcome.answer} == questions.keys() - {"independent"}
    for outcome in answered(outcomes, since=0):
        assert all(person.id and person.name and all(paper.id for paper in person.papers) for person in outcome.answer)


def test_people_who_return_after_the_conflicts_were_read_are_checked_too(settings, monkeypatch):
    read_conflicts = conflicts.conflicted

    def read_and_change(database, *arguments):
        monkeypatch.undo()
        found = read_conflicts(database, *arguments)
        ingest(database, settings, edition(0), "ours", snapshot=True, confirmed=True)
        return found

    with open_pipeline(settings) as pipeline:
        ingest(pipeline.database, settings, edition(0), "ours")
        pipeline.library.sync()
        lagging = pipeline.keeping(pipeline.ranker())
        ingest(pipeline.database, settings, edition(1), "ours", snapshot=True, confirmed=True)
        monkeypatch.setattr(conflicts, "conflicted", read_and_change)

        assert not lagging.find_experts(INDEPENDENT).experts
        assert lagging.find_experts(EXPERTS).experts
