"""Random networks and constraints, against a reading of the constraints that shares no code with the product."""

from itertools import combinations, permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convene.records import Author, Profile, Record
from convene.v1 import convene_pb2 as pb

PEOPLE = [f"p{number}" for number in range(11)]
PLACES = ["Alder University", "Birch University", "Cedar University", "Dogwood University"]
TOPICS = ["glaciers", "volcanoes", "beetles", "sonnets"]
WINDOW, SINCE = pb.ConflictWindow(as_of="2025-06-30"), 2021


class Network:
    def __init__(self, seed):
        random = Random(seed)
        self.places = {id: {PLACES[number]} for number, id in enumerate(PEOPLE[:4])}
        self.places |= {id: set(random.sample(PLACES, random.choice([0, 1, 1, 2]))) for id in PEOPLE[4:]}
        self.away = set(random.sample(PEOPLE, 2))
        self.papers = [
            ({id, *random.sample(PEOPLE, random.randint(0, 2))}, random.randint(2008, 2025), TOPICS[number % 4])
            for number, id in enumerate([*PEOPLE[:-1], *random.sample(PEOPLE, 4)])
        ]

    def records(self):
        authors = {id: Author(f"Person {'BCDFGHKLMNP'[number]}ard", id) for number, id in enumerate(PEOPLE)}
        for number, (ids, year, topic) in enumerate(self.papers):
            yield Record(f"w{number}", [authors[id] for id in sorted(ids)], topic, year=year, skills=[topic])
        for id, author in authors.items():
            yield Profile(Author(author.name, id, orgs=sorted(self.places[id])), available=id not in self.away)

    def years(self, id):
        return [year for ids, year, _ in self.papers if id in ids]

    def knows(self, id, topic):
        return any(id in ids and topic == own for ids, _, own in self.papers)

    def are_coauthors(self, one, other):
        return any({one, other} <= ids and year >= SINCE for ids, year, _ in self.papers)

    def is_eligible(self, id, request):
        asked = request.constraints
        return (
            id not in request.exclude
            and (asked.allow_unavailable or id not in self.away)
            and max(self.years(id), default=0) >= asked.active_since
            and (not asked.organizations or self.places[id] & set(asked.organizations))
            and not self.places[id] & set(asked.exclude_organizations)
            and not any(
                id == other or self.are_coauthors(id, other) or self.places[id] & self.places[other]
                for other in asked.independent_of
            )
        )

    def allows(self, team, request):
        asked, is_panel = request.constraints, request.purpose == pb.PURPOSE_PANEL
        careers = [years for id in team if (years := self.years(id))]
        latest = max(year for _, year, _ in self.papers)
        cap = asked.max_per_organization or (1 if is_panel else 99)
        return (
            request.size <= len(team) <= (request.max_size or request.size or 99)
            and set(request.include) <= set(team)
            and all(self.is_eligible(id, request) for id in team)
            and all(any(self.knows(id, topic) for id in team) for topic in asked.required_skills)
            and all(sum(place in self.places[id] for id in team) <= cap for place in PLACES)
            and sum(max(years) - min(years) >= 10 for years in careers) >= asked.min_senior
            and sum(min(years) >= latest - 5 for years in careers) >= asked.min_early_career
            and not (
                is_panel
                and not asked.allow_coauthors
                and any(self.are_coauthors(*two) for two in combinations(team, 2))
            )
            and any(
                all(place in self.places[id] for id, place in zip(some, places, strict=True))
                for some in combinations(team, asked.min_organizations)
                for places in permutations(PLACES, asked.min_organizations)
            )
        )

    def has_team(self, request):
        eligible = [id for id in PEOPLE if self.is_eligible(id, request)]
        topics = [*request.skills, *request.constraints.required_skills]
        return any(
            self.allows(team, request)
            and (request.include or any(self.knows(id, one) for id in team for one in topics))
            for size in range(1, len(eligible) + 1)
            for team in combinations(eligible, size)
        )


@pytest.fixture(scope="module", params=range(3))
def network(request):
    return Network(request.param)


@pytest.fixture(scope="module")
def history(network):
    return network.records()


def random_request(seed):
    random = Random(seed)

    def maybe(value):
        return value if random.random() < 0.2 else None

    size, named = random.randint(0, 5), random.sample(PEOPLE, 4)
    return pb.FormTeamRequest(
        skills=random.sample(TOPICS, random.randint(1, 2)),
        size=size,
        max_size=maybe(size + 2),
        include=maybe(named[: random.randint(1, 2)]),
        exclude=maybe(named[2:]),
        purpose=random.choice(pb.Purpose.values()),
        spread=maybe(0.5),
        constraints=pb.Constraints(
            independent_of=maybe([random.choice(PEOPLE)]),
            window=WINDOW,
            active_since=maybe(random.randint(2015, 2025)),
            allow_unavailable=maybe(True),
            organizations=maybe(random.sample(PLACES, 2)),
            exclude_organizations=maybe(random.sample(PLACES, 1)),
            required_skills=maybe(random.sample(TOPICS, 2)),
            max_per_organization=maybe(random.randint(1, 2)),
            min_organizations=maybe(random.randint(2, 4)),
            min_senior=maybe(random.randint(1, 2)),
            min_early_career=maybe(1),
            allow_coauthors=maybe(True),
        ),
    )


def ids(team):
    return [member.id for member in team.members]


@settings(max_examples=40)
@given(st.integers(0, 10**9).map(random_request))
def test_no_constraint_is_broken_and_no_team_is_missed(network, client, asked):
    response = client.form_team(asked)
    assert bool(response.teams) == network.has_team(asked) != response.HasField("impasse")
    assert all(network.allows(ids(team), asked) for team in response.teams)
    assert all(network.has_team(remedy.request) for remedy in response.impasse.remedies)
    if not response.teams:
        assert response.impasse.clash
        assert response.impasse.remedies or "independent_of" in [each.field for each in response.impasse.clash]


@settings(max_examples=25)
@given(
    st.integers(0, 10**9).map(random_request), st.lists(st.sampled_from(PEOPLE), min_size=1, max_size=4, unique=True)
)
def test_a_team_has_violations_exactly_when_it_breaks_a_constraint(network, client, asked, members):
    response = client.score_team(pb.ScoreTeamRequest(brief=asked, members=members))
    assert (not response.violations) == bool(network.allows(members, asked))


@settings(max_examples=10)
@given(st.integers(0, 10**9).map(random_request))
def test_substitutes_are_exactly_those_who_keep_the_constraints(network, client, asked):
    del asked.include[:]
    for team in client.form_team(asked).teams[:1]:
        leaving, *staying = ids(team)
        request = pb.ReplaceMemberRequest(brief=asked, members=ids(team), leaving=leaving, top=50)
        found = {substitute.candidate.id for substitute in client.replace_member(request).substitutes}
        allowed = {id for id in PEOPLE if id not in ids(team) and network.allows([*staying, id], asked)}
        assert {id for id in allowed if any(network.knows(id, topic) for topic in asked.skills)} <= found <= allowed
