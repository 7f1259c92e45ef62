"""PTF and RAG as candidate generators: the prompt, the retrieved teams, and constrained decoding."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ml.arrays import Ints, best
from ml.generator import Proposal, Wishes
from ml.models.encoder import WIDTH
from ml.models.space import Space
from ml.models.writer import IMPOSSIBLE, RETRIEVAL_CUES, Context, Writer
from ml.retrieval import Match

VOCABULARY = 256
"""The experts that a decoder weighs for one request. The rest are too far from it to matter."""
FAISS_DEPTH = 64
PAST_TEAMS = 16
PAST_TEAM_MEMBERS = 20
EXPERTISE_AREAS = 10
REPEAT_PENALTY = 2.0


def prompt_of(match: Match) -> str:
    """Without stated skills, the expertise is that of the nearest works, from generic to specific."""
    skills = match.history.corpus.skills
    inferred = best(skills.totals(match.nearest, match.shares), EXPERTISE_AREAS)
    expertise = match.task.skills or skills.labels[inferred[np.argsort(-skills.frequencies[inferred], kind="stable")]]
    return f"Queries: {', '.join(expertise)}. Context: {match.task.text}"


class Briefing(NamedTuple):
    experts: Ints
    sources: Ints
    context: Context
    """Of this one request, without the batch dimension."""


def briefing(space: Space, match: Match, past_teams: int, also: Sequence[int] = ()) -> Briefing:
    assert match.vector is not None
    history, members = match.history, space.corpus.members
    sources = space.nearest_teams(match.vector, history, FAISS_DEPTH) if past_teams else np.zeros(0, int)
    sources = sources[np.argsort(0.05 * history.ages[sources] - match.relevance[sources], kind="stable")][:past_teams]
    teams = [members.in_row(work)[:PAST_TEAM_MEMBERS] for work in sources]
    experts = np.unique(np.concatenate([space.nearest_experts(match, VOCABULARY), *teams, np.array(also, int)]))

    height = max(past_teams, 1)
    vectors, on_team, cues = (np.zeros((height, width), np.float32) for width in (WIDTH, len(experts), RETRIEVAL_CUES))
    for row, (work, team) in enumerate(zip(sources, teams, strict=True)):
        vectors[row], on_team[row, np.searchsorted(experts, team)] = space.vectors[work], 1
        cues[row] = match.relevance[work], match.scaled["encoder"][work], np.log1p(history.ages[work]), len(team) / 5
    parts = match.vector, space.tokens(experts, history), vectors, on_team, cues
    return Briefing(experts, sources, Context(*map(torch.as_tensor, parts)))


class TeamGenerators:
    """Both generators, over one reading of each prompt."""

    def __init__(self, space: Space, writer: Writer) -> None:
        self.space, self.writer = space, writer
        self.memory = lru_cache(maxsize=16)(lambda match: writer.read([prompt_of(match)]))
        self.by_name = {"ptf": _Generator(self, "ptf", 0), "rag": _Generator(self, "rag", PAST_TEAMS)}


class _Generator:
    def __init__(self, shared: TeamGenerators, name: str, past_teams: int) -> None:
        self._shared, self._decoder, self._past_teams = shared, shared.writer.decoder(name), past_teams

    @torch.no_grad()
    def propose(self, match: Match, wishes: Wishes) -> Proposal:
        probabilities = np.zeros(len(match.history.corpus.members.labels), np.float32)
        experts, sources, single = briefing(self._shared.space, match, self._past_teams, wishes.include)
        if not len(experts):
            return Proposal(probabilities)
        memory = self._shared.memory(match)
        context = Context(*(part[None].to(memory.device) for part in single))
        # Members are learnt in shuffled order, so the first step is each expert's share of the team's places.
        steps = self._decoder(memory, context, torch.zeros((1, 0), dtype=torch.long, device=memory.device))
        first = self._decoder.priors(context).exp()[0] @ steps[0, :, 0].exp()
        probabilities[experts] = -np.expm1(-match.usual_size * first.cpu().numpy())
        teams = self._write(memory, context, experts, wishes) if wishes.teams else []
        return Proposal(probabilities, teams, sources[:5])

    def _write(self, memory: Tensor, context: Context, experts: Ints, wishes: Wishes) -> list[list[int]]:
        """Diverse beam search, one beam a group: each beam shuns the members of those before it."""
        beams, device = wishes.teams, memory.device
        memory, context = (
            memory.expand(beams, -1, -1),
            Context(*(part.expand(beams, *part.shape[1:]) for part in context)),
        )
        is_excluded = torch.as_tensor(np.isin(experts, wishes.exclude), device=device)
        chosen = torch.as_tensor(np.searchsorted(experts, wishes.include), device=device).expand(beams, -1)
        while chosen.shape[1] < min(wishes.size, int((~is_excluded).sum())):
            steps = self._decoder(memory, context, chosen)
            so_far = steps[:, :, :-1].take_along_dim(chosen[:, None, :, None], dim=3).sum((2, 3))
            posteriors = (self._decoder.priors(context) + so_far).log_softmax(1)
            scores = torch.logsumexp(posteriors[..., None] + steps[:, :, -1], dim=1) + IMPOSSIBLE * is_excluded
            teams = chosen.tolist()
            for beam, team in enumerate(teams):
                for earlier in teams[:beam]:
                    scores[beam, earlier] -= REPEAT_PENALTY
                    if set(team) < set(earlier):  # One step from being that team again.
                        scores[beam, earlier] += IMPOSSIBLE / 2
                team.append(int(scores[beam].argmax()))
            chosen = chosen.new_tensor(teams)
        return list({frozenset(team): team for team in experts[chosen.cpu().numpy()].tolist()}.values())
