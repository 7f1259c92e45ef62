import pytest

from convene.errors import InvalidInputError, NotFoundError
from convene.records import Author, Profile, Record
from convene.v1 import convene_pb2 as pb
from server.teams.conflicts import since_year

ORCID = "0000-0002-1825-0097"
WINDOW = pb.ConflictWindow(as_of="2025-12-31")
ODD_ID = "o'dd\\u0027] RETURN 1 //\\"
PEOPLE = {
    author.id: author
    for author in [
        Author("Ada Quillfeather", "ada", ORCID, ["Univ. of Examplia"]),
        Author("Ada Quillfeather", "ada-again"),
        Author("Bo Müller", "colleague", orgs=["Dept. of Physics, University of Examplia"]),
        Author("Cy Recent", "recent"),
        Author("Cy Recent", "recent-again"),
        Author("Di Longago", "long-ago"),
        Author("Ed Undated", "undated"),
        Author("Flo Twinfriend", "twins-coauthor"),
        Author("Gus Crowd", "in-the-crowd"),
        Author("Hal Loner", "loner", orgs=["Independent Researcher"]),
        Author("Ivy Solo", "solo", orgs=["Independent Researcher"]),
        Author("Jo Nowhere", "nowhere", orgs=["None"]),
        Author("Kit Noplace", "noplace", orgs=["None"]),
        Author("Lee Moved", "moved", orgs=["Farside University"]),
        Author("Wei Namesake", "wei-1", "0000-0001-5109-3700"),
        Author("Wei Namesake", "wei-2", "0000-0002-1694-233X"),
        Author("Oz Odd", ODD_ID),
    ]
}
CONFLICTED = {"ada", "ada-again", "colleague", "recent", "recent-again", "undated", "twins-coauthor", "in-the-crowd"}


@pytest.fixture(scope="module")
def history():
    def paper(id, year, *authors, title="Lichen chemistry"):
        return Record(id, [PEOPLE.get(one) if isinstance(one, str) else one for one in authors], title, year=year)

    crowd = [Author(f"Member Number{number}", f"crowd-{number}") for number in range(60)]
    return [
        *(paper(f"own-{number}", 2024, id) for number, id in enumerate(PEOPLE)),
        paper("edge-of-the-window", 2021, "ada", "recent"),
        paper("before-the-window", 2020, "ada", "long-ago"),
        paper("no-date", None, "ada", "undated"),
        paper("as-the-twin", 2023, "ada-again", "twins-coauthor"),
        paper("old-post", 2012, Author("Lee Moved", "moved", orgs=["University of Examplia"])),
        paper("with-oz", 2012, ODD_ID, "long-ago"),
        paper("consortium", 2024, "ada", "in-the-crowd", *crowd, title="Collider upgrade"),
        Profile(Author("Max Paperless", "paperless"), skills=["lichen chemistry"]),
    ]


def left_out(client, *applicants, window=WINDOW):
    constraints = pb.Constraints(independent_of=applicants, window=window)
    found = client.find_experts(pb.FindExpertsRequest(task="lichen chemistry", top=100, constraints=constraints))
    return {*PEOPLE, "paperless"} - {expert.id for expert in found.experts}


def conflicts(client, applicants, people=()):
    return client.check_conflicts(pb.CheckConflictsRequest(applicants=applicants, people=people, window=WINDOW))


@pytest.mark.parametrize("applicant", ["ada", "ada-again", ORCID, f"https://orcid.org/{ORCID}", "Quillfeather, Ada"])
def test_an_applicant_who_is_in_the_network_twice_counts_as_one_person(client, applicant):
    assert left_out(client, applicant) == CONFLICTED


def test_the_check_and_the_exclusion_agree(client):
    found = {conflict.person.id for conflict in conflicts(client, ["ada"]).conflicts}
    assert found == CONFLICTED | {f"crowd-{number}" for number in range(60)}


def test_two_spellings_of_an_organization_are_a_conflict(client):
    (conflict,) = conflicts(client, ["ada"], ["colleague"]).conflicts
    assert conflict.kind == pb.LINK_KIND_ORGANIZATION
    assert "Examplia" in conflict.path[0].organization


@pytest.mark.parametrize("pair", [("loner", "solo"), ("nowhere", "noplace"), ("long-ago", "undated"), ("ada", "moved")])
def test_no_organization_or_one_left_long_ago_is_no_conflict(client, pair):
    response = conflicts(client, [], pair)
    assert not response.conflicts
    assert tuple(person.id for person in response.clear) == pair


def test_every_applicant_is_excluded_with_or_without_papers(client):
    assert left_out(client) == set()
    assert left_out(client, "paperless", "loner") == {"paperless", "loner"}


def test_namesakes_with_different_orcids_are_two_people(client):
    assert left_out(client, "wei-1") == {"wei-1"}
    with pytest.raises(InvalidInputError, match=r"2 people.*wei-1.*wei-2"):
        left_out(client, "Wei Namesake")


def test_the_window_can_be_set(client):
    assert left_out(client, "ada", window=pb.ConflictWindow(months=60, as_of="2025-12-31")) == CONFLICTED | {"long-ago"}
    assert left_out(client, "ada", window=pb.ConflictWindow(as_of="2026-01-01")) == CONFLICTED - {
        "recent",
        "recent-again",
    }


@pytest.mark.parametrize(
    ("months", "day", "year"), [(48, "2025-01-01", 2021), (1, "2025-01-31", 2024), (0, "2025-06-01", 2025)]
)
def test_a_year_that_the_window_touches_counts_whole(months, day, year):
    assert since_year(pb.ConflictWindow(months=months, as_of=day)) == year


def test_a_path_runs_through_the_duplicates_at_both_ends(client):
    (conflict,) = conflicts(client, ["ada-again"], ["recent-again"]).conflicts
    assert [(link.source.id, link.target.id, link.paper.id) for link in conflict.path] == [
        ("recent-again", "recent", ""),
        ("recent", "ada", "edge-of-the-window"),
        ("ada", "ada-again", ""),
    ]
    assert conflict.kind == pb.LINK_KIND_COAUTHOR


def test_the_members_of_a_panel_have_no_conflict_with_one_another(client):
    constraints = pb.Constraints(window=WINDOW)
    request = pb.FormTeamRequest(task="lichen", size=11, purpose=pb.PURPOSE_PANEL, constraints=constraints)
    members = [member.id for member in client.form_team(request).teams[0].members]
    assert len(conflicts(client, [], members).clear) == 11


def test_assigned_panels_avoid_applicants_their_organizations_and_every_namesake(client):
    proposal = pb.Proposal(
        id="x",
        task="lichen chemistry",
        applicants=["A. Quillfeather", "Wei Namesake", "Zed Unheardof"],
        organizations=["Farside Univ."],
        pins=["recent"],
        size=12,
    )
    request = pb.AssignPanelsRequest(proposals=[proposal], constraints=pb.Constraints(window=WINDOW))
    response = client.assign_panels(request)
    (panel,) = response.panels
    assert {member.id for member in panel.members} == {*PEOPLE, "paperless"} - CONFLICTED - {"wei-1", "wei-2", "moved"}
    assert response.empty_seats == 12 - len(panel.members)
    assert {requirement.field for requirement in panel.unmet} == {"size", "include"}
    assert all(
        any(words in note for note in panel.notes) for words in ["Zed Unheardof", "any of 2", "Cy Recent is pinned"]
    )


@pytest.mark.parametrize(
    "name", ["Bo Müller", "bo mueller", "B. Muller", "Müller, Bo", "Müller B", "Müller", " colleague "]
)
def test_a_person_is_found_as_people_write_names(client, name):
    assert client.get_expert(pb.GetExpertRequest(id=name)).id == "colleague"


def test_a_slip_in_a_name_is_refused_and_not_ignored(client):
    with pytest.raises(NotFoundError, match="Quilfeather"):
        left_out(client, "Ada Quilfeather")
    with pytest.raises(NotFoundError, match="Exampia"):
        client.form_team(pb.FormTeamRequest(task="lichen", constraints={"exclude_organizations": ["Exampia"]}))


def test_the_query_of_a_team_draws_it_whatever_its_ids_hold(client, institute):
    members = [ODD_ID, "ada", "recent"]
    team = client.score_team(pb.ScoreTeamRequest(brief={"task": "lichen"}, members=members)).team
    ((nodes, ties, links),) = institute.database.read(team.cypher)
    assert {node["id"] for node in nodes} == set(members)
    assert [{node["id"] for node in path.nodes} for path in ties + links] == [
        {"ada", "recent"},
        {"ada", "long-ago", ODD_ID},
    ]
