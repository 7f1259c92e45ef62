from collections import Counter
from itertools import combinations, pairwise

import pytest

from convene.errors import InvalidInputError
from convene.records import Author, Record
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK, records
from etl.ingest import ingest
from server.ranking import Ranking

PROJECTS = {record.id: record for record in records()}
WORKS = Counter(author.id for project in PROJECTS.values() for author in project.authors)
TIES = {frozenset((a.id, b.id)) for project in PROJECTS.values() for a, b in combinations(project.authors, 2)}
WINDOW = pb.ConflictWindow(as_of="2025-12-31")


def ids(people):
    return [person.id for person in people]


def best(client, **fields):
    return client.form_team(pb.FormTeamRequest(**{"task": TASK} | fields)).teams[0]


def ties_within(team):
    return sum(frozenset(pair) in TIES for pair in combinations(ids(team.members), 2))


def test_each_purpose_gets_its_kind_of_ties(client):
    project, panel, bridge = (
        best(client, size=4, purpose=purpose, weights={"connection": 2}, constraints={"window": {"months": 1200}})
        for purpose in (pb.PURPOSE_PROJECT, pb.PURPOSE_PANEL, pb.PURPOSE_BRIDGE)
    )
    assert ties_within(panel) == 0
    assert ties_within(bridge) < ties_within(project)
    assert project.connection == project.collaboration
    assert bridge.connection > 0
    assert any(tie.shared_collaborators for member in bridge.members for tie in member.ties)


def test_with_relevance_alone_the_team_is_the_top_of_the_ranking(client):
    team = best(client, size=4, weights={"coverage": 0, "connection": 0})
    assert ids(team.members) == ids(client.find_experts(pb.FindExpertsRequest(task=TASK, top=4)).experts)


def test_a_range_gives_the_best_of_its_sizes(client):
    assert best(client, size=2, max_size=5).score == pytest.approx(max(best(client, size=n).score for n in range(2, 6)))


def test_an_unknown_topic_is_reported_and_a_generic_one_weighs_less(client):
    covers = {cover.aspect: cover for cover in best(client, task="flood forecasting and xenobotany").covers}
    assert covers["flood forecasting"].members
    assert (covers["xenobotany"].is_unknown, covers["xenobotany"].members) == (True, [])
    specific, generic = best(client, task="", skills=["flood forecasting", "modelling"]).covers
    assert specific.weight > generic.weight


def test_a_long_text_on_two_fields_gets_people_from_both(client):
    floods = (
        "River floods in ungauged catchments and flash floods in mountain valleys are hard to foresee. We join "
        "hydraulic modelling, rainfall-runoff modelling and ensemble forecasting with river gauge records and weather "
        "radar rainfall. Flood forecasting then gains warning lead time, peak discharge and flood extent."
    )
    language = (
        "Low-resource languages lack machine translation and speech recognition. Large language models, text "
        "classification and information extraction will serve question answering over long documents, dialects in "
        "spoken dialogue, and transcribed conversations in fourteen languages."
    )
    team = best(client, task=f"{floods} {language}", size=3)
    assert sum(cover.aspect.startswith("the part on") and bool(cover.members) for cover in team.covers) == 2
    places = {place for member in team.members for place in member.organizations}
    assert {"Examplia Water Institute", "Examplia Machine Intelligence Institute"} <= places
    assert not any(cover.aspect.startswith("the part on") for cover in best(client, task=f"{floods} {floods}").covers)


def test_a_generator_s_own_teams_come_first_unless_they_break_a_constraint(client, monkeypatch):
    written = [["demo-140", "demo-141"], ["demo-142", "demo-143"]]
    monkeypatch.setattr(Ranking, "written_teams", lambda *_: written)
    request = pb.FormTeamRequest(task=TASK, generator="retrieval", exclude=["demo-141"], teams=2)
    first, second = client.form_team(request).teams
    assert sorted(ids(first.members)) == written[1]
    assert "demo-141" not in ids(second.members)


def test_a_task_that_matches_nothing_says_so_in_every_answer(client):
    brief, members = {"task": "zzqx blorft", "constraints": {"required_skills": ["qqq"]}}, ["demo-001", "demo-002"]
    (panel,) = client.assign_panels(pb.AssignPanelsRequest(proposals=[{"id": "a", "task": "zzqx"}])).panels
    notes = [
        client.score_team(pb.ScoreTeamRequest(brief=brief, members=members)).note,
        client.replace_member(pb.ReplaceMemberRequest(brief=brief, members=members, leaving=members[0])).note,
        client.explain(pb.ExplainRequest(brief=brief, people=members)).note,
        panel.notes[-1],
    ]
    assert all("Nothing in this network matches" in note for note in notes)
    assert not panel.members


def test_a_clash_names_only_what_clashes_and_the_least_change(client):
    constraints = pb.Constraints(min_organizations=5, min_senior=1, active_since=2020)
    response = client.form_team(pb.FormTeamRequest(task=TASK, size=3, constraints=constraints))
    assert {requirement.field for requirement in response.impasse.clash} == {"max_size", "min_organizations"}
    remedies = {remedy.description: remedy.request for remedy in response.impasse.remedies}
    assert set(remedies) == {"ask for 3 organizations", "allow 5 members"}
    assert all(client.form_team(request).teams for request in remedies.values())


def test_scoring_a_proposed_team_gives_its_own_score(client):
    team = best(client, size=4)
    scored = client.score_team(pb.ScoreTeamRequest(brief={"task": TASK}, members=ids(team.members)))
    assert (scored.team.score, scored.violations) == (pytest.approx(team.score), [])


def test_a_substitute_gains_and_loses_what_scoring_both_teams_shows(client):
    brief = pb.FormTeamRequest(task=TASK, skills=["survival analysis"], size=3)
    team = client.form_team(brief).teams[0]
    (leaving,) = team.covers[0].members
    staying = [id for id in ids(team.members) if id != leaving]
    response = client.replace_member(
        pb.ReplaceMemberRequest(brief=brief, members=ids(team.members), leaving=leaving, top=12)
    )
    scores = [substitute.difference.score for substitute in response.substitutes]
    assert len(scores) == 12
    assert scores == sorted(scores, reverse=True)
    assert any(substitute.difference.loses for substitute in response.substitutes)
    for substitute in response.substitutes:
        new = client.score_team(pb.ScoreTeamRequest(brief=brief, members=[*staying, substitute.candidate.id])).team
        assert substitute.difference.score == pytest.approx(new.score - team.score, abs=1e-6)
        assert set(substitute.difference.loses) == set(new.uncovered) - set(team.uncovered)


def test_why_this_person_and_why_not_that_one(client):
    applicant = best(client).members[0].id
    brief = pb.FormTeamRequest(task=TASK, size=3, constraints={"independent_of": [applicant], "window": WINDOW})
    member = client.form_team(brief).teams[0].members[0].id
    colleague = client.get_expert(pb.GetExpertRequest(id=applicant)).ties[0].person.id
    chosen, barred = client.explain(pb.ExplainRequest(brief=brief, people=[member, colleague])).standings
    assert chosen.is_member
    assert chosen.difference.score <= 0
    assert chosen.counterpart.name in chosen.reasons[-1]
    assert (barred.is_member, barred.rank) == (False, 0)
    assert [obstacle.field for obstacle in barred.obstacles] == ["independent_of"]
    assert {conflict.applicant.id for conflict in barred.conflicts} == {applicant}


def test_a_connection_is_a_chain_of_real_joint_works(client):
    path = client.explain(pb.ExplainRequest(people=["demo-001", "demo-149"])).path
    assert (path[0].source.id, path[-1].target.id) == ("demo-001", "demo-149")
    assert all(one.target == other.source for one, other in pairwise(path))
    assert all({link.source.id, link.target.id} <= set(ids(PROJECTS[link.paper.id].authors)) for link in path)


def test_spread_favours_people_with_fewer_works(institute):
    tasks = [project.abstract for project in list(PROJECTS.values())[::40]]
    plain, spread = (
        [institute.shortlist(pb.FormTeamRequest(task=task, size=2, spread=amount), 3) for task in tasks]
        for amount in (0, 1)
    )
    for part in ("experts", "team"):
        fame = [sum(WORKS[id] for answer in answers for id in getattr(answer, part)) for answers in (spread, plain)]
        assert fame[0] < fame[1]
    assert all(list(answer.experts.values()) == sorted(answer.experts.values(), reverse=True) for answer in spread)


def proposals(count):
    return [
        pb.Proposal(id=project.id, task=project.abstract, applicants=[project.authors[0].id])
        for project in list(PROJECTS.values())[:count]
    ]


def test_panels_keep_loads_conflicts_pins_and_bans(client):
    request = pb.AssignPanelsRequest(proposals=proposals(20), max_load=1, constraints={"window": WINDOW})
    favourite = client.assign_panels(request).panels[0].members[0].id
    request.proposals[0].bans.append(favourite)
    request.proposals[0].pins.append("demo-149")
    response = client.assign_panels(request)
    assert (response.empty_seats, len(response.loads)) == (0, 60)
    assert "demo-149" in ids(response.panels[0].members)
    assert favourite not in ids(response.panels[0].members)
    for proposal, panel in zip(request.proposals, response.panels, strict=True):
        for applicants in (proposal.applicants, []):
            check = pb.CheckConflictsRequest(applicants=applicants, people=ids(panel.members), window=WINDOW)
            assert len(client.check_conflicts(check).clear) == 3


def test_listed_reviewers_alone_are_seated_each_within_their_own_load(client):
    reviewers = [pb.Reviewer(person=f"demo-{number:03}", max_load=number % 3) for number in range(1, 150, 7)]
    response = client.assign_panels(pb.AssignPanelsRequest(proposals=proposals(6), size=2, reviewers=reviewers))
    caps = {reviewer.person: reviewer.max_load for reviewer in reviewers}
    assert response.empty_seats == 0
    assert all(len(load.proposals) <= caps[load.person.id] for load in response.loads)
    with pytest.raises(InvalidInputError, match="60 seats"):
        client.assign_panels(pb.AssignPanelsRequest(proposals=proposals(20), reviewers=reviewers))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"size": 4, "max_size": 3}, "smaller first"),
        ({"spread": float("nan")}, "spread"),
        ({"weights": {"relevance": 0, "coverage": 0, "connection": 0}}, "Every weight"),
        ({"weights": {"coverage": -1}}, "coverage"),
        ({"constraints": {"window": {"as_of": "01/02/2025"}}}, "2025-03-31"),
        ({"constraints": {"organizations": ["Institute"]}}, "organization"),
    ],
)
def test_a_wrong_constraint_names_its_cause(client, fields, cause):
    with pytest.raises(InvalidInputError, match=cause):
        best(client, **fields)


def test_a_narrow_filter_reaches_past_the_first_candidates(client, institute):
    crowd = [
        Record(f"crowd-{n}", [Author(id=f"crowd-{n}", orgs=["Big University"])], "Moss ecology" + " plot" * (n % 3))
        for n in range(400)
    ]
    far = Record("far", [Author("Far Away", "far", orgs=["Small University"])], "Bricks, mortar, roofs, walls and moss")
    ingest(institute.database, institute.library.settings, [*crowd, far], source="demo")
    institute.library.sync()
    client.get_status()
    assert "far" not in ids(client.find_experts(pb.FindExpertsRequest(task="moss ecology", top=400)).experts)
    assert ids(best(client, task="moss ecology", constraints={"organizations": ["Small"]}).members) == ["far"]
    mixed = {"organizations": ["Big", "Small"], "min_organizations": 2}
    assert "far" in ids(best(client, task="moss ecology", size=3, constraints=mixed).members)
