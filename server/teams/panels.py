"""Seats a panel for each of many proposals, all in one solution."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from convene.errors import InvalidInputError, NotFoundError
from convene.progress import progress, track
from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import lookup
from graph.database import Database
from graph.lookup import Facts
from ml.ranker import POOL_SIZE, Ranker
from ml.seating import Bench, seat
from server import limits
from server.teams import naming
from server.teams.brief import NO_MATCH, WIDENING, Brief
from server.teams.details import complete
from server.teams.reasons import Reasons
from server.teams.requirements import Field, Requirement
from server.teams.shortlist import WEAK_FIT, best_eligible

USUAL_SIZE = 3
USUAL_LOAD = 5
CANDIDATES_A_SEAT = 8
CANDIDATES_IN_ALL = 400_000
"""Bounds the program, and so how far each proposal's search widens."""


@dataclass(frozen=True)
class _Case:
    """What is kept of one proposal's brief, whose ranking is too large to hold for thousands of them."""

    bench: Bench
    width: int
    is_complete: bool
    """No wider search would find anybody else."""
    candidates: dict[str, pb.Candidate]
    requirements: list[Requirement]
    aspects: list[str]
    notes: list[str]


class Assignment:
    def __init__(self, database: Database, ranker: Ranker, request: pb.AssignPanelsRequest) -> None:
        limits.check_panels_request(request)
        self._database, self._ranker, self._request = database, ranker, request
        self._load = request.max_load or USUAL_LOAD
        self._facts: dict[str, Facts] = {}
        self._loads: dict[str, int] = {}
        named = [reviewer.person for reviewer in request.reviewers]
        named += [applicant for proposal in request.proposals for applicant in proposal.applicants]
        self._meant = {id: [id] for id in lookup.names(database, set(named))}
        """Whom each name may mean. Ids are the usual case, and take one query between them."""
        for reviewer in request.reviewers:
            (id,) = self._meant.get(reviewer.person) or naming.people(database, [reviewer.person])
            self._loads[id] = reviewer.max_load if reviewer.HasField("max_load") else self._load
        self._check_capacity()

    def response(self) -> pb.AssignPanelsResponse:
        proposals = self._request.proposals
        cases = [self._case(proposal, 0) for proposal in track(proposals, "Finding reviewers")]
        while True:
            with progress("Seating panels"), stage("seat"):
                panels = seat([case.bench for case in cases], self._capacity)
            if not (narrow := list(self._too_narrow(cases, panels))):
                break
            for place in track(narrow, "Finding more reviewers"):
                cases[place] = self._case(proposals[place], WIDENING * cases[place].width)

        response = pb.AssignPanelsResponse(panels=map(_panel, proposals, cases, panels))
        response.empty_seats = sum(map(self._size, proposals)) - sum(map(len, panels))
        complete(self._database, [member for panel in response.panels for member in panel.members])
        duties = defaultdict(list)
        for panel in response.panels:
            for member in panel.members:
                duties[member.id, member.name].append(panel.proposal)
        for (id, name), ids in sorted(duties.items(), key=lambda duty: (-len(duty[1]), duty[0])):
            response.loads.add(person=pb.Person(id=id, name=name), proposals=ids)
        return response

    def _size(self, proposal: pb.Proposal) -> int:
        return proposal.size or self._request.size or USUAL_SIZE

    def _capacity(self, id: str) -> int:
        return self._loads.get(id, self._load)

    def _check_capacity(self) -> None:
        seats = sum(map(self._size, self._request.proposals))
        people = len(self._loads) or len(self._ranker.corpus.members.labels)
        if people and seats > (capacity := sum(self._loads.values()) if self._loads else people * self._load):
            raise InvalidInputError(
                f"The panels have {seats:,} seats, and the {people:,} reviewers can take only {capacity:,}. "
                f"Add reviewers, make the panels smaller, or allow a load of at least {ceil(seats / people)}."
            )

    def _too_narrow(self, cases: Sequence[_Case], panels: Sequence[list[str]]) -> Iterator[int]:
        """While a panel is whole and a candidate has time to spare, those further down the list cannot help."""
        loads = Counter(id for panel in panels for id in panel)
        short, crowded = [], []
        for place, (case, panel) in enumerate(zip(cases, panels, strict=True)):
            if len(panel) < case.bench.size or not all(rule.holds(panel) for rule in case.bench.rules):
                short.append(place)
            elif all(loads[id] == self._capacity(id) or id in panel for id in case.bench.fit):
                crowded.append(place)
        room = CANDIDATES_IN_ALL - sum(len(case.bench.fit) for case in cases)
        for place in [*short, *crowded]:
            if not cases[place].is_complete and (growth := (WIDENING - 1) * cases[place].width) <= room:
                room -= growth
                yield place

    def _case(self, proposal: pb.Proposal, width: int) -> _Case:
        notes: list[str] = []
        try:
            brief = self._brief(proposal, notes)
        except (InvalidInputError, NotFoundError) as error:
            raise type(error)(f"Proposal {proposal.id}: {error}") from error
        request, ranking = brief.request, brief.ranking
        width = width or CANDIDATES_A_SEAT * request.size
        found = self._best(brief, width) if ranking.match.is_found else []
        notes += [] if ranking.match.is_found else [NO_MATCH]
        pins = Field(brief, request.include).eligible()
        for id in sorted(set(request.include) - set(pins)):
            bars = [bar.description for bar in Field(brief, [id]).bars(request) if not bar.rule.holds([id])]
            notes.append(f"{brief.names[id]} is pinned but not seated, as that would break: {'; '.join(bars)}.")
        field = Field(brief, [*found, *pins])
        scores = brief.scores(field.ids)
        # The root spreads the good reviewers over the proposals, and the order settles ties.
        fit = 0.98 * np.sqrt(scores / (scores.max(initial=0) or 1)) + 0.02 / np.sqrt(1 + np.arange(len(scores)))
        rules = [requirement.rule for requirement in field.makeup(request)]
        return _Case(
            Bench(dict(zip(field.ids, fit.tolist(), strict=True)), request.size, rules, pins),
            width,
            len(found) < width,
            dict(zip(field.ids, Reasons(brief).candidates(field.ids), strict=True)),
            [each._replace(changes=list) for each in field.requirements(request) if each.rule.least],
            [aspect.name for aspect in ranking.aspects],
            notes,
        )

    def _brief(self, proposal: pb.Proposal, notes: list[str]) -> Brief:
        request = pb.FormTeamRequest(
            task=proposal.task,
            skills=proposal.skills,
            size=self._size(proposal),
            include=proposal.pins,
            exclude=proposal.bans,
            constraints=self._request.constraints,
            purpose=pb.PURPOSE_PANEL,
            spread=self._request.spread,
        )
        for text in proposal.applicants:
            if text not in self._meant:
                self._meant[text] = [one.person.id for one in naming.find(self._database, text)]
            request.constraints.independent_of.extend(found := self._meant[text])
            if not found:
                notes.append(f"The applicant {text} is not in the network, so their co-authors are not known.")
            elif len(found) > 1:
                notes.append(f"The applicant {text} may be any of {len(found)} people, and all of them count.")
        if not (proposal.applicants or proposal.organizations or self._request.constraints.independent_of):
            notes.append("No applicant is named, so no conflict with one was checked.")
        brief = Brief(self._database, self._ranker, request)
        brief.enquiry.facts = self._facts
        organizations = {text: naming.organizations_like(self._database, text) for text in proposal.organizations}
        brief.applicant_organizations = {key for found in organizations.values() for key in found}
        notes += [
            f"No organization in the network is named like {text}."
            for text, found in organizations.items()
            if not found
        ]
        return brief

    def _best(self, brief: Brief, count: int) -> list[str]:
        """Listed reviewers whose work does not match at all come last, as a seat is better filled than empty."""
        if not self._loads:
            return best_eligible(brief, count)
        listed = [id for id in brief.ranking.candidates() if self._loads.get(id)]
        if len(eligible := Field(brief, listed).eligible()) >= 2 * count:
            return brief.by_score(eligible)[:count]
        listed = [id for id in dict.fromkeys([*brief.matching, *self._loads]) if self._loads.get(id)]
        width = max(2 * count, POOL_SIZE)
        while len(eligible := Field(brief, listed[:width]).eligible()) < count and width < len(listed):
            width *= WIDENING
        return brief.by_score(eligible)[:count]


def _panel(proposal: pb.Proposal, case: _Case, team: list[str]) -> pb.Panel:
    members = sorted((case.candidates[id] for id in team), key=lambda member: -member.score)
    covered = {aspect for member in members for aspect in member.covers}
    best = max((candidate.score for candidate in case.candidates.values()), default=0)
    weak = sum(not member.covers and member.score <= WEAK_FIT * best for member in members)
    return pb.Panel(
        proposal=proposal.id,
        members=members,
        uncovered=[aspect for aspect in case.aspects if aspect not in covered],
        unmet=[requirement.message() for requirement in case.requirements if not requirement.rule.holds(team)],
        notes=[*case.notes, *[f"Little in the work of {weak} of the members bears on this proposal."] * bool(weak)],
    )
