"""One request, checked and with its names resolved, and what the network says about the people considered for it."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from functools import cached_property

import numpy as np

from convene.errors import ConveneError, InvalidInputError
from convene.stages import stage
from convene.v1 import convene_pb2 as pb
from graph import conflicts
from graph.database import Database
from ml.arrays import Floats
from ml.ranker import Ranker
from server import limits
from server.enquiry import Enquiry
from server.ranking import Ranking
from server.teams import naming
from server.teams.conflicts import since_year

NO_MATCH = "Nothing in this network matches the request. Try the field's own terms, or ingest work from that field."
WIDENING = 4


class Brief:
    def __init__(self, database: Database, ranker: Ranker, request: pb.FormTeamRequest) -> None:
        limits.check_team_request(request)
        self.database, self.request = database, deepcopy(request)
        constraints = self.request.constraints
        task = limits.task_of(request.task, [*request.skills, *constraints.required_skills])
        if not len(ranker.corpus):
            raise ConveneError("The network is empty. Load records with `convene ingest PATH`, or try `convene demo`.")
        named = [*constraints.organizations, *constraints.exclude_organizations]
        counted = constraints.max_per_organization or constraints.min_organizations
        self.enquiry = Enquiry(database, bool(named or counted or request.purpose == pb.PURPOSE_PANEL))
        self.ranking = Ranking(self.enquiry, ranker, task, request.generator)
        self.since = since_year(constraints.window)

        self.names: dict[str, str] = {}
        """Of the people whom the request names, by id."""
        for texts in (self.request.include, self.request.exclude, constraints.independent_of):
            texts[:] = self.resolve(texts, are_applicants=texts is constraints.independent_of)
        if both := set(self.request.include) & set(self.request.exclude):
            raise InvalidInputError(f"{min(both)!r} is both included and excluded. Drop one of the two.")
        self.organization_keys = {text: naming.organization(self.database, text) for text in named}

        self.applicant_organizations: Collection[str] = ()
        """Keys, beyond those that the network knows the applicants to have."""
        self.settled: Collection[str] = ()
        """Members of a standing team: nobody asks whether they are eligible, and no remedy moves them."""

    def resolve(self, texts: Sequence[str], are_applicants: bool = False) -> list[str]:
        found = naming.people(self.database, texts, are_applicants)
        self.names |= found
        return list(found)

    @cached_property
    @stage("eligibility")
    def conflicted(self) -> set[str]:
        applicants, organizations = self.request.constraints.independent_of, self.applicant_organizations
        if not applicants and not organizations:
            return set()
        return conflicts.conflicted(self.database, applicants, organizations, self.since)

    @property
    def is_filtered(self) -> bool:
        """Whether the request asks for more than that people are available."""
        return bool(self.request.constraints.ByteSize() or self.request.exclude)

    def scores(self, ids: Sequence[str]) -> Floats:
        """Fit grows with the length of a record, and a spread takes some of that back."""
        scores, members = self.ranking.scores(ids), self.ranking.corpus.members
        if not self.request.spread:
            return scores
        return np.asarray(scores / members.frequencies[self.ranking.experts(ids)] ** (self.request.spread / 2))

    def by_score(self, ids: Sequence[str]) -> list[str]:
        return [ids[place] for place in np.argsort(-self.scores(ids), kind="stable")]

    def leaders(self, count: int) -> list[str]:
        """The best of the candidates, eligible or not."""
        return self.by_score((self.ranking.candidates if self.request.spread else self.ranking.front)(count))[:count]

    @cached_property
    def matching(self) -> list[str]:
        """Everyone whose work matches the task at all, about the best first."""
        return self.ranking.candidates(len(self.ranking.corpus.members.labels))

    def widening(self, width: int) -> Iterator[list[str]]:
        """Ever more of those who match, until all of them."""
        while len(candidates := self.ranking.candidates(width)) >= max(width, 1):
            yield candidates
            width = WIDENING * len(candidates)
        yield candidates
