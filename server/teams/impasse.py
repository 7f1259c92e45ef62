"""Searches the whole network for a team. Where there is none, finds what clashes and the least that must give."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import deepcopy

from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import lookup
from ml.rules import Quota
from ml.solver import satisfy
from server import limits
from server.teams.brief import Brief
from server.teams.requirements import Change, Field, Requirement

REMEDIES = 5


class Search:
    """Widens until some team meets the request. People who do not match the task come last of all."""

    def __init__(self, brief: Brief, first: Sequence[str]) -> None:
        self._brief = brief
        for candidates in brief.widening(4 * len(first)):
            if self._try([*first, *candidates]):
                return
        self._try([*first, *brief.matching, *lookup.everyone(brief.database)])

    def _try(self, ids: Sequence[str]) -> bool:
        self._field = Field(self._brief, ids)
        self.team = self._solve(self._requirements(self._brief.request))
        return self.team is not None

    def impasse(self) -> pb.Impasse:
        clash = self._clash([], self._requirements(self._brief.request))
        starts = [requirement for requirement in clash if any(requirement.changes())][: 2 * REMEDIES]
        found = sorted(filter(None, map(self._remedy, starts)), key=lambda steps: (len(steps), sum(steps.values())))
        remedies = {
            ", and ".join(sorted(change.description for change in steps)): self._changed(steps)
            for steps in found
            if len(steps) == len(found[0])
        }
        return pb.Impasse(
            clash=[requirement.message() for requirement in clash],
            remedies=[pb.Remedy(description=words, request=request) for words, request in remedies.items()][:REMEDIES],
        )

    def _requirements(self, request: pb.FormTeamRequest) -> list[Requirement]:
        found = self._field.requirements(request)
        if not request.include:
            rule = Quota([set(self._brief.matching)], least=1)
            found.insert(0, Requirement("task", "a member whose work matches the task", rule))
        return found

    @stage("assemble")
    def _solve(self, requirements: Sequence[Requirement]) -> list[str] | None:
        return satisfy(self._field.ids, [requirement.rule for requirement in requirements], limits.TEAM_SIZE)

    def _clash(self, kept: list[Requirement], suspects: list[Requirement]) -> list[Requirement]:
        """An irreducible part of the suspects that cannot hold beside `kept`, found by halving (QuickXplain)."""
        if kept and not self._solve(kept):
            return []
        if len(suspects) <= 1:
            return suspects
        first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        second = self._clash(kept + first, second)
        return self._clash(kept + second, first) + second

    def _remedy(self, start: Requirement) -> dict[Change, int] | None:
        """Gives up requirements until a team exists, then takes back what it can. Each change has its size in steps."""
        ladders = [list(start.changes())]
        while not self._solve(requirements := self._requirements(self._changed(each[-1] for each in ladders))):
            ladder = next(filter(None, (list(each.changes()) for each in self._clash([], requirements))), None)
            if not ladder:
                return None
            ladders.append(ladder)
        steps = {ladder[-1]: len(ladder) for ladder in ladders}
        for ladder in ladders:
            del steps[ladder[-1]]
            if step := self._least_step(ladder, beside=list(steps)):
                steps[ladder[step - 1]] = step
        return steps

    def _least_step(self, ladder: list[Change], beside: list[Change]) -> int:
        def is_enough(step: int) -> bool:
            return bool(self._solve(self._requirements(self._changed([*beside, *ladder[step - 1 : step]]))))

        return bisect_left(range(len(ladder)), True, key=is_enough)

    def _changed(self, changes: Iterable[Change]) -> pb.FormTeamRequest:
        request = deepcopy(self._brief.request)
        for change in changes:
            change.apply(request)
        return request


def note(impasse: pb.Impasse) -> str:
    needs = "; ".join(requirement.description for requirement in impasse.clash[:12])
    cause = f"No team can meet all of these: {needs}." if len(impasse.clash) > 1 else f"No team can meet this: {needs}."
    return f"{cause} To get one, {impasse.remedies[0].description}." if impasse.remedies else cause
