"""Each constraint of a request: its rule over some people, its wording, and the ways to ask for less."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from convene.v1 import convene_pb2 as pb
from graph import conflicts, lookup
from graph.lookup import Facts
from ml.aspects import COVERED, place_of
from ml.rules import Quota, Rule, Variety
from server import limits
from server.teams.brief import Brief

SENIOR_YEARS = 10
EARLY_CAREER_YEARS = 5
ORGANIZATIONS_OFFERED = 4


class Change(NamedTuple):
    """Gives a field of a request a value. For a list, it drops `value`, or adds `added`."""

    description: str
    field: str
    value: int | str | None = None
    added: tuple[str, ...] = ()

    def apply(self, request: pb.FormTeamRequest) -> None:
        holder = request if self.field in request.DESCRIPTOR.fields_by_name else request.constraints
        if self.field == "size":
            request.max_size = request.max_size or request.size
        if self.field == "required_skills":
            request.skills.append(str(self.value))  # It is still wanted.
        if isinstance(self.value, int):
            setattr(holder, self.field, self.value)
        elif self.value:
            getattr(holder, self.field)[:] = [each for each in getattr(holder, self.field) if each != self.value]
        elif self.added:
            getattr(holder, self.field).extend(self.added)
        else:
            holder.ClearField(self.field)  # type: ignore[arg-type]


class Requirement(NamedTuple):
    field: str
    description: str
    rule: Rule
    changes: Callable[[], Iterable[Change]] = list
    """Each asks for less than the one before, and the last for nothing."""

    def message(self, at_fault: Iterable[pb.Person] = ()) -> pb.Requirement:
        return pb.Requirement(field=self.field, description=self.description, people=at_fault)


class Field:
    """Some people, about the best first, and what a request requires of a team drawn from them."""

    def __init__(self, brief: Brief, ids: Sequence[str]) -> None:
        self.brief, self.ids, self._facts = brief, brief.enquiry.present(ids), brief.enquiry.facts

    def eligible(self) -> list[str]:
        barred = set[str]().union(*(each.rule.groups[0] for each in self.bars(self.brief.request)))
        return [id for id in self.ids if id not in barred]

    def requirements(self, request: pb.FormTeamRequest) -> list[Requirement]:
        """`request` is the brief's own, or one that asks for less."""
        return [*self.bars(request), *self.makeup(request), *self._sizes(request), *self._included(request)]

    def bars(self, request: pb.FormTeamRequest) -> Iterator[Requirement]:
        """Those that keep single people out."""
        constraints, brief = request.constraints, self.brief
        if brief.conflicted:
            names = _listed([brief.names[id] for id in constraints.independent_of]) or "the applicants"
            rule = Quota([brief.conflicted - set(brief.settled)], most=0)
            yield Requirement("independent_of", f"no conflict with {names}", rule)
        if not constraints.allow_unavailable:
            change = Change("allow people who are unavailable", "allow_unavailable", True)
            rule = self._bar(lambda facts: not facts.is_available)
            yield Requirement("allow_unavailable", "only available people", rule, _only(change))
        if year := constraints.active_since:
            rule = self._bar(lambda facts: facts.last_year < year)
            yield Requirement("active_since", f"only people active since {year}", rule, lambda: self._years(year))
        if allowed := {self._key(text) for text in constraints.organizations}:
            rule = self._bar(lambda facts: allowed.isdisjoint(facts.organizations))
            words = f"only people at {_listed(constraints.organizations, 'or')}"
            yield Requirement("organizations", words, rule, lambda: self._further_organizations(allowed))
        for text in dict.fromkeys(constraints.exclude_organizations):
            rule = Quota([self._staff.get(self._key(text), set()) - set(brief.settled)], most=0)
            change = Change(f"allow people at {text}", "exclude_organizations", text)
            yield Requirement("exclude_organizations", f"nobody at {text}", rule, _only(change))
        for id in request.exclude:
            yield self._named("exclude", id, "without {}", Quota([[id]], most=0), "allow {}")

    def makeup(self, request: pb.FormTeamRequest) -> Iterator[Requirement]:
        """Those that concern the members together, besides their number and who is included."""
        constraints, ranking = request.constraints, self.brief.ranking
        for skill in filter(str.strip, dict.fromkeys(constraints.required_skills)):
            depths = ranking.depths(self.ids)[:, place_of(skill, ranking.aspects)]
            rule = Quota([{self.ids[place] for place in np.flatnonzero(depths >= COVERED)}], least=1)
            change = Change(f"do not require {skill}", "required_skills", skill)
            yield Requirement("required_skills", f"a member who covers {skill}", rule, _only(change))
        if least := constraints.min_senior:
            seniors = self._who(lambda facts: facts.last_year - facts.first_year >= SENIOR_YEARS)
            yield _minimum("min_senior", "senior member", Quota([seniors], least))
        if least := constraints.min_early_career:
            start = max(int(ranking.corpus.years.max()) - EARLY_CAREER_YEARS, 1)
            juniors = self._who(lambda facts: facts.first_year >= start)
            yield _minimum("min_early_career", "early-career member", Quota([juniors], least))
        if least := constraints.min_organizations:
            yield _minimum("min_organizations", "organization", Variety(list(self._staff.values()), least))
        if most := constraints.max_per_organization:
            words = f"at most {_counted(most, 'member')} from one organization"
            yield Requirement("max_per_organization", words, Quota(self._colleagues, most=most), lambda: _caps(most))
        if request.purpose == pb.PURPOSE_PANEL:
            twins, coauthors, colleagues = self._circles
            yield Requirement("purpose", "no two members who may be one person", Quota(twins, most=1))
            if not constraints.allow_coauthors:
                change = Change("allow co-authors on one panel", "allow_coauthors", True)
                words = f"no two members who are co-authors since {self.brief.since}"
                yield Requirement("allow_coauthors", words, Quota(coauthors, most=1), _only(change))
            if not constraints.max_per_organization:
                words = "no two members who share an organization"
                yield Requirement("max_per_organization", words, Quota(colleagues, most=1), lambda: _caps(0))

    def _sizes(self, request: pb.FormTeamRequest) -> Iterator[Requirement]:
        everyone, is_open = [set(self.ids)], not self.brief.settled
        if least := request.size:
            fewer = [Change(f"accept {_counted(size, 'member')}", "size", size) for size in range(least - 1, 0, -1)]
            words = f"at least {_counted(least, 'member')}"
            yield Requirement("size", words, Quota(everyone, least), lambda: fewer * is_open)
        if most := request.max_size or request.size:
            sizes = range(most + 1, limits.TEAM_SIZE + 1)
            more = [Change(f"allow {_counted(size, 'member')}", "max_size", size) for size in sizes]
            words = f"at most {_counted(most, 'member')}"
            yield Requirement("max_size", words, Quota(everyone, most=most), lambda: more * is_open)

    def _included(self, request: pb.FormTeamRequest) -> Iterator[Requirement]:
        for id in request.include:
            yield self._named("include", id, "with {}", Quota([[id]], least=1), "do not insist on {}")

    def _named(self, field: str, id: str, words: str, rule: Rule, remedy: str) -> Requirement:
        name = self.brief.names[id]
        changes = [] if id in self.brief.settled else [Change(remedy.format(name), field, id)]
        return Requirement(field, words.format(name), rule, lambda: changes)

    def _who(self, fits: Callable[[Facts], bool]) -> set[str]:
        return {id for id in self.ids if fits(self._facts[id])}

    def _bar(self, fits: Callable[[Facts], bool]) -> Quota:
        return Quota([self._who(fits) - set(self.brief.settled)], most=0)

    def _key(self, organization: str) -> str:
        return self.brief.organization_keys[organization]

    @cached_property
    def _staff(self) -> dict[str, set[str]]:
        staff = defaultdict(set)
        for id in self.ids:
            for key in self._facts[id].organizations:
                staff[key].add(id)
        return staff

    @cached_property
    def _colleagues(self) -> list[set[str]]:
        return [group for group in self._staff.values() if len(group) > 1]

    @cached_property
    def _circles(self) -> list[list[set[str]]]:
        return conflicts.circles(self.brief.database, self.ids, self.brief.since)

    def _years(self, since: int) -> Iterator[Change]:
        for year in sorted({self._facts[id].last_year for id in self.ids} | {0}, reverse=True):
            if year < since:
                yield Change(f"allow people last active in {year or 'any year'}", "active_since", year)

    def _further_organizations(self, allowed: Collection[str]) -> Iterator[Change]:
        keys = [key for key in self._staff if key not in allowed][:ORGANIZATIONS_OFFERED]
        found = lookup.organization_keys(self.brief.database, keys)
        self.brief.organization_keys |= found
        names = tuple(found)
        for count in range(1, len(names) + 1):
            yield Change(f"also allow people at {_listed(names[:count])}", "organizations", added=names[:count])
        yield Change("allow any organization", "organizations")


def _only(change: Change) -> Callable[[], list[Change]]:
    return lambda: [change]


def _minimum(field: str, noun: str, rule: Rule) -> Requirement:
    changes = [Change(f"ask for {_counted(least, noun)}", field, least) for least in reversed(range(rule.least))]
    return Requirement(field, f"at least {_counted(rule.least, noun)}", rule, lambda: changes)


def _caps(above: int) -> Iterator[Change]:
    for most in range(above + 1, limits.TEAM_SIZE + 1):
        yield Change(f"allow {_counted(most, 'member')} from one organization", "max_per_organization", most)


def _counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count != 1)}"


def _listed(names: Sequence[str], joint: str = "and") -> str:
    shown = [*names[:4], f"{len(names) - 4} more"] if len(names) > 5 else list(names)
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
