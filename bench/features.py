"""Every feature at every interface, and where the two main requests spend their time."""

import csv
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from google.protobuf.message import Message

from bench.networks import UNTRAINED, Network
from bench.report import Breakdown, FeatureTimes
from bench.servers import Server, convene
from bench.timing import milliseconds, percentile
from convene.v1 import convene_pb2 as pb

PROPOSALS = 5


class Case(NamedTuple):
    """A task, with the ids of its three best experts and the name of the first."""

    task: str
    people: list[str]
    name: str


class Call(NamedTuple):
    method: str
    request: Message
    command: list[object]


def calls(case: Case, folder: Path, round: list[Case]) -> dict[str, Call]:
    """One use of each feature. `round` are the proposals that are assigned together."""
    task, (first, second, third), brief = case.task, case.people, pb.FormTeamRequest(task=case.task)
    members = [f"--member={id}" for id in case.people]
    independent = pb.Constraints(independent_of=[first])
    proposals = [pb.Proposal(id=str(id), task=each.task, applicants=each.people[:1]) for id, each in enumerate(round)]
    with tempfile.NamedTemporaryFile("w", newline="", suffix=".csv", dir=folder, delete=False) as sheet:
        rows = ((proposal.id, proposal.task, *proposal.applicants) for proposal in proposals)
        csv.writer(sheet).writerows([("id", "abstract", "applicant"), *rows])
    return {
        "three teams": Call("form_team", brief, ["team", task]),
        "an independent panel": Call(
            "form_team",
            pb.FormTeamRequest(task=task, size=3, teams=1, purpose=pb.PURPOSE_PANEL, constraints=independent),
            ["team", task, "--size=3", "--teams=1", "--purpose=panel", f"--independent-of={first}"],
        ),
        "ten experts": Call("find_experts", pb.FindExpertsRequest(task=task), ["experts", task]),
        "score a team": Call(
            "score_team", pb.ScoreTeamRequest(brief=brief, members=case.people), ["score", task, *members]
        ),
        "replace a member": Call(
            "replace_member",
            pb.ReplaceMemberRequest(brief=brief, members=case.people, leaving=first),
            ["replace", task, *members, f"--leaving={first}"],
        ),
        "explain two people": Call(
            "explain",
            pb.ExplainRequest(brief=brief, people=[first, third]),
            ["explain", task, f"--person={first}", f"--person={third}"],
        ),
        "check conflicts": Call(
            "check_conflicts",
            pb.CheckConflictsRequest(applicants=[first], people=[second, third]),
            ["conflicts", f"--applicant={first}", second, third],
        ),
        f"assign {PROPOSALS} panels": Call(
            "assign_panels", pb.AssignPanelsRequest(proposals=proposals), ["assign", sheet.name]
        ),
        "find a name": Call("find_people", pb.FindPeopleRequest(query=case.name), ["people", case.name]),
        "show a person": Call("get_expert", pb.GetExpertRequest(id=first), ["person", "show", first]),
    }


def features(network: Network) -> Iterator[FeatureTimes]:
    server = network.server(UNTRAINED)
    ways: dict[Callable[[Call], object], int] = {
        lambda call: getattr(server.client, call.method)(call.request): network.count(20),
        lambda call: server.post(call.request): network.count(10),
        lambda call: convene(server.settings, *call.command): 3,
    }
    with tempfile.TemporaryDirectory() as folder:
        samples = [_samples(network, server, count, Path(folder)) for count in ways.values()]
        for feature in samples[0][0]:
            with closing(server.web):
                times = [
                    median(milliseconds(way, (each[feature] for each in sample)))
                    for way, sample in zip(ways, samples, strict=True)
                ]
            yield FeatureTimes(network.name, feature, *times)


def _samples(network: Network, server: Server, count: int, folder: Path) -> list[dict[str, Call]]:
    cases: list[Case] = []
    while len(cases) < count + PROPOSALS:
        for task in network.tasks(PROPOSALS):
            if len(experts := server.find_experts(task, 3).experts) == 3:
                cases.append(Case(task, [expert.id for expert in experts], experts[0].name))
    return [calls(cases[place], folder, cases[place : place + PROPOSALS]) for place in range(count)]


def stages(network: Network) -> Iterator[Breakdown]:
    for state in network.states():
        server = network.server(state)
        for name, ask in ("FindExperts", server.find_experts), ("FormTeam", server.form_team):
            before = server.seconds()
            times = milliseconds(ask, network.tasks(100))
            means = {stage: 1000 * seconds / len(times) for stage, seconds in (server.seconds() - before).items()}
            inside = means.pop("")
            means |= {"other": inside - sum(means.values()), "gRPC": mean(times) - inside}
            yield Breakdown(network.name, state, name, median(times), percentile(times, 99), means)
