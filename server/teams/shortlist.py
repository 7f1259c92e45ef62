"""The people among whom teams are chosen, and how any team of them measures up."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from convene.v1 import convene_pb2 as pb
from graph import evidence
from ml.arrays import best
from ml.aspects import COVERED, shares_of
from ml.objective import Measures, Objective, mean_of_pairs
from ml.ranker import POOL_SIZE
from server.teams.brief import Brief
from server.teams.neighbourhood import Neighbourhood
from server.teams.reasons import Reasons
from server.teams.requirements import Field, Requirement

LEADERS = 32
SPECIALISTS_AN_ASPECT = 4
SPECIALISTS_CONSIDERED = 100
"""For each aspect, where constraints may rule most of them out."""
WEAK_FIT = 0.02


def best_eligible(brief: Brief, count: int) -> list[str]:
    """Widens the search until enough people are left."""
    if not brief.is_filtered and len(leaders := Field(brief, brief.leaders(count)).eligible()) == count:
        return leaders
    for candidates in brief.widening(count):
        if len(eligible := Field(brief, candidates).eligible()) >= count:
            break
    return brief.by_score(eligible[: max(2 * count, POOL_SIZE)])[:count]


def contenders(brief: Brief) -> list[str]:
    """The best eligible people for the task and for each aspect. Rules on the makeup call for many more."""
    request, ranking = brief.request, brief.ranking
    count = (4 if any(Field(brief, []).makeup(request)) else 1) * LEADERS + max(request.size, request.max_size)
    specialists = _eligible_specialists(brief) if brief.is_filtered else ranking.specialists(SPECIALISTS_AN_ASPECT)
    # One pass of the reranker, and one query, serve all that follows.
    ranking.scores([*ranking.candidates(), *specialists, *request.include])
    brief.enquiry.present([*brief.leaders(count), *specialists, *request.include])
    leaders, specialists = best_eligible(brief, count), Field(brief, specialists).eligible()
    return list(dict.fromkeys([*request.include, *leaders, *specialists]))


def _eligible_specialists(brief: Brief) -> list[str]:
    ranking = brief.ranking
    many = ranking.specialists(SPECIALISTS_CONSIDERED)
    brief.enquiry.present([*ranking.candidates(), *many, *brief.request.include])
    eligible = Field(brief, many).eligible()
    return [eligible[place] for depths in ranking.depths(eligible).T for place in best(depths, SPECIALISTS_AN_ASPECT)]


def weights_of(brief: Brief) -> Measures:
    request = brief.request
    is_pointed = any(aspect.is_meant for aspect in brief.ranking.aspects)
    usual = {
        pb.PURPOSE_PANEL: Measures(1, 2 if is_pointed else 1, 0.25),
        pb.PURPOSE_BRIDGE: Measures(1, 2, 1),
    }.get(request.purpose, Measures(1, 2 if is_pointed else 0.3, 0.25))
    return usual._replace(**{field.name: weight for field, weight in request.weights.ListFields()})


class Shortlist:
    def __init__(self, brief: Brief, ids: Sequence[str]) -> None:
        self.brief, self.field = brief, Field(brief, ids)
        self.ids, self.eligible = self.field.ids, self.field.eligible()
        self.neighbourhood = Neighbourhood(brief.database, self.ids)
        self.objective = self._objective(self.ids)
        self.choice = self.objective if self.eligible == self.ids else self._objective(self.eligible)
        """The objective over the eligible alone, for whom only the rules on the makeup remain."""
        self.makeup = [requirement.rule for requirement in self.field.makeup(brief.request)]

    def _objective(self, ids: Sequence[str]) -> Objective:
        brief, numbers = self.brief, [self.neighbourhood.number[id] for id in ids]
        best_fit = brief.scores(self.eligible).max(initial=0) or brief.scores(self.ids).max(initial=0) or 1
        return Objective(
            ids,
            (brief.scores(ids) / best_fit).clip(max=1),
            brief.ranking.depths(ids),
            shares_of(brief.ranking.aspects),
            self.neighbourhood.affinity(brief.request.purpose)[np.ix_(numbers, numbers)],
            weights_of(brief),
        )

    @cached_property
    def requirements(self) -> list[Requirement]:
        return self.field.requirements(self.brief.request)

    def broken(self, team: Sequence[str]) -> list[Requirement]:
        return [requirement for requirement in self.requirements if not requirement.rule.holds(team)]

    def covered(self, team: Sequence[str]) -> list[str]:
        depths = self.objective.depth[self.objective.numbers(team)].max(axis=0, initial=0)
        return [self.brief.ranking.aspects[place].name for place in np.flatnonzero(depths >= COVERED)]

    def difference(self, team: Sequence[str], old: Sequence[str]) -> pb.Difference:
        objective, now, before = self.objective, self.covered(team), self.covered(old)
        relevance, coverage, connection = np.subtract(objective.measures(team), objective.measures(old))
        return pb.Difference(
            score=objective.value(team) - objective.value(old),
            relevance=relevance,
            coverage=coverage,
            connection=connection,
            gains=[aspect for aspect in now if aspect not in before],
            loses=[aspect for aspect in before if aspect not in now],
        )

    def describe(self, team: Sequence[str]) -> pb.Team:
        """People and papers are still to be named, by `complete`."""
        objective, aspects = self.objective, self.brief.ranking.aspects
        covers = [
            pb.Cover(
                aspect=aspect.name,
                weight=weight,
                members=[team[place] for place in best(depths * (depths >= COVERED), len(team))],
                is_unknown=not len(aspect.works),
            )
            for aspect, weight, depths in zip(
                aspects, objective.importance, objective.depth[objective.numbers(team)].T, strict=True
            )
        ]
        return pb.Team(
            members=Reasons(self.brief).members(self.brief.by_score(team), team, self.neighbourhood),
            score=objective.value(team),
            collaboration=mean_of_pairs(self.neighbourhood.closeness, objective.numbers(team)),
            covers=covers,
            uncovered=[cover.aspect for cover in covers if not cover.members],
            cypher=evidence.drawing(team),
            **objective.measures(team)._asdict(),
        )

    def caution(self, members: Iterable[pb.Candidate]) -> str:
        fit, number = self.objective.fit, self.objective.number
        weak = [one.name for one in members if not one.covers and fit[number[one.id]] < WEAK_FIT]
        return f"Little or nothing in the work of {', '.join(weak)} bears on this task." if weak else ""
