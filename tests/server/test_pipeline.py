from itertools import combinations

import pytest

from convene.errors import InvalidInputError, NotFoundError
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK, records

PROJECTS = {record.id: record for record in records()}


def ids(people):
    return [person.id for person in people]


def joint_projects(first, second):
    return [project for project in PROJECTS.values() if {first, second} <= set(ids(project.authors))]


def test_a_task_from_two_fields_gets_people_from_both(client):
    team = client.form_team(pb.FormTeamRequest(task=TASK)).teams[0]
    departments = " ".join(name for member in team.members for name in member.organizations)
    assert "Water" in departments
    assert "Machine Intelligence" in departments


def test_teams_are_ranked_and_distinct(client):
    teams = client.form_team(pb.FormTeamRequest(task=TASK, size=4, teams=4)).teams
    assert [len(team.members) for team in teams] == [4] * 4
    assert [team.score for team in teams] == sorted((team.score for team in teams), reverse=True)
    assert all(len(set(ids(one.members)) & set(ids(other.members))) <= 2 for one, other in combinations(teams, 2))


def test_the_evidence_is_true(client):
    members = [one for team in client.form_team(pb.FormTeamRequest(task=TASK, size=6)).teams for one in team.members]
    ties = [(member.id, tie) for member in members for tie in member.ties]
    assert {bool(tie.papers) for _, tie in ties} == {True, False}
    for member in members:
        assert member.papers
        for paper in member.papers:
            assert paper.title == PROJECTS[paper.id].title
            assert member.id in ids(PROJECTS[paper.id].authors)
    for id, tie in ties:
        joint = joint_projects(id, tie.person.id)
        assert (tie.papers, tie.last_year) == (len(joint), max((project.year for project in joint), default=0))
        for middle in tie.shared_collaborators:
            assert joint_projects(id, middle.id)
            assert joint_projects(middle.id, tie.person.id)


def test_distant_skills_are_each_covered_and_an_unknown_one_is_not(client):
    skills = [PROJECTS[id].skills[0] for id in ("demo-p001", "demo-p150", "demo-p300")]
    team = client.form_team(pb.FormTeamRequest(skills=[*skills, "Xenobotany"], size=4)).teams[0]
    assert {skill for member in team.members for skill in member.covers} == set(skills)
    assert team.uncovered == ["Xenobotany"]


def test_included_and_excluded_people(client):
    leader = client.find_experts(pb.FindExpertsRequest(task=TASK)).experts[0].id
    teams = client.form_team(pb.FormTeamRequest(task=TASK, size=3, include=["demo-149"], exclude=[leader])).teams
    assert len(teams) == 3
    assert all("demo-149" in ids(team.members) and leader not in ids(team.members) for team in teams)


def test_availability_holds_from_the_next_request(client, institute):
    request = pb.FindExpertsRequest(task=TASK)
    leader = client.find_experts(request).experts[0].id
    institute.database.write("MATCH (e:Expert {id: $id}) SET e.available = false", id=leader)
    after = client.find_experts(request).experts
    institute.database.write("MATCH (e:Expert {id: $id}) REMOVE e.available", id=leader)
    assert len(after) == 10
    assert leader not in ids(after)


def test_a_score_does_not_depend_on_who_else_is_asked_about(client):
    third = client.find_experts(pb.FindExpertsRequest(task=TASK)).experts[2]
    among = client.find_experts(pb.FindExpertsRequest(task=TASK, among=["demo-149", third.id])).experts
    assert ids(among) == [third.id, "demo-149"]
    assert among[0].score == pytest.approx(third.score)


@pytest.mark.parametrize("task", ["zzqx blorft", "the of and", "Baking sourdough croissants using rye", "' OR 1=1 //"])
def test_a_request_that_matches_nothing_says_so(client, task):
    teams, experts = (
        client.form_team(pb.FormTeamRequest(task=task)),
        client.find_experts(pb.FindExpertsRequest(task=task)),
    )
    assert (list(teams.teams), list(experts.experts)) == ([], [])
    assert "Nothing in this network matches" in teams.note == experts.note


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"task": " "}, "empty"),
        ({"task": "x" * 50_001}, "length of the task"),
        ({"task": TASK, "size": -1}, "size"),
        ({"task": TASK, "generator": "ptf"}, "convene train"),
        ({"task": TASK, "generator": "oracle"}, "Choose from"),
        ({"task": TASK, "include": ["demo-001"], "exclude": ["demo-001"]}, "demo-001"),
    ],
)
def test_a_wrong_request_names_its_cause(client, fields, cause):
    with pytest.raises(InvalidInputError, match=cause):
        client.form_team(pb.FormTeamRequest(**fields))


def test_one_expert(client):
    expert = client.get_expert(pb.GetExpertRequest(id="demo-001"))
    assert expert.paper_count == sum("demo-001" in ids(project.authors) for project in PROJECTS.values())
    assert expert.expertise
    assert expert.ties[0].papers == len(joint_projects("demo-001", expert.ties[0].person.id))
    with pytest.raises(NotFoundError, match="nobody"):
        client.get_expert(pb.GetExpertRequest(id="nobody"))
