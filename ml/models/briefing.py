"""What PTF and RAG are told of a request: the prompt, the experts' tokens and the retrieved teams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.arrays import Floats, Ints
from ml.models.space import Space
from ml.retrieval import Match
from ml.votes import Votes

VOCABULARY = 256
"""The experts that a decoder weighs for one request. The rest are too far from it to matter."""
RETRIEVED, PAST_TEAMS = 64, 8
PAST_TEAM_MEMBERS = 20
RETRIEVAL_CUES = 4
EXPERTISE_AREAS = 10


def prompt_of(match: Match) -> str:
    """Without stated skills, the expertise is that of the nearest works, from generic to specific."""
    skills = match.history.corpus.skills
    inferred = Votes.cast(skills, match.nearest, match.shares).best(EXPERTISE_AREAS)
    expertise = match.task.skills or skills.labels[inferred[np.argsort(-skills.frequencies[inferred], kind="stable")]]
    return f"Queries: {', '.join(expertise)}. Context: {match.task.text}"


class Context(NamedTuple):
    """What a decoder knows of a request, with V experts to choose from and R past teams."""

    vector: Floats
    """The request."""
    tokens: Floats
    """V by TOKEN_WIDTH."""
    past_vectors: Floats
    """R by WIDTH."""
    past_members: Floats
    """R by V: 1 for a member."""
    past_cues: Floats
    """R by RETRIEVAL_CUES, from which P(past team | request) is learnt."""

    def seen_by(self, generator: str) -> "Context":
        """PTF is the case of one past team that is empty."""
        blanks = (np.zeros_like(part[:1]) for part in self[2:])
        return Context(self.vector, self.tokens, *blanks) if generator == "ptf" else self


class Briefing(NamedTuple):
    experts: Ints
    """Sorted."""
    sources: Ints
    context: Context


def briefing(space: Space, match: Match, also: Sequence[int] = ()) -> Briefing:
    assert match.vector is not None
    history, members, encoded = match.history, match.history.corpus.members, match.channels["encoder"]
    sources = encoded.leaders[:RETRIEVED]
    sources = sources[np.argsort(0.05 * history.ages[sources] - match.relevance(sources), kind="stable")][:PAST_TEAMS]
    teams = [members.in_row(work)[:PAST_TEAM_MEMBERS] for work in sources]
    votes = history.votes(encoded.leaders, encoded.scaled(encoded.leaders))
    nearest = Votes.cast(members, encoded.leaders, votes).best(VOCABULARY)
    experts = np.unique(np.concatenate([nearest, *teams, np.array(also, int)]))

    rows = np.resize(np.arange(len(sources)), PAST_TEAMS)  # Repeats some where there are too few.
    on_team = np.array([np.isin(experts, teams[row], kind="table") for row in rows], np.float32)
    works = sources[rows]
    cues = match.relevance(works), encoded.scaled(works), np.log1p(history.ages[works]), on_team.sum(axis=1) / 5
    tokens = space.tokens(experts, history)
    return Briefing(
        experts, sources, Context(match.vector, tokens, space.vectors[works], on_team, np.column_stack(cues))
    )
