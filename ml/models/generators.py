"""PTF and RAG as candidate generators: marginal probabilities, and constrained decoding."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import log_softmax, logsumexp
from tokenizers import Tokenizer

from ml.arrays import Floats, Ints
from ml.generator import Proposal, Wishes
from ml.models.briefing import Briefing, Context, briefing, prompt_of
from ml.models.network import Network
from ml.models.space import Space
from ml.retrieval import Match
from ml.votes import Votes

GENERATORS = ("ptf", "rag")
REPEAT_PENALTY = 2.0
IMPOSSIBLE = -1e4


class Writer(NamedTuple):
    """The T5 behind both generators: one encoder reads the prompt, and a decoder for each writes experts."""

    tokenizer: Tokenizer
    encoder: Network
    decoders: Mapping[str, Network]

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "prompt.json"))
        for name, network in {"prompt": self.encoder, **self.decoders}.items():
            (folder / f"{name}.onnx").write_bytes(network.model)

    @classmethod
    def load(cls, folder: Path) -> Self:
        encoder = Network((folder / "prompt.onnx").read_bytes(), is_large=True)
        decoders = {name: Network((folder / f"{name}.onnx").read_bytes()) for name in GENERATORS}
        return cls(Tokenizer.from_file(str(folder / "prompt.json")), encoder, decoders)


class TeamGenerators:
    """Both generators, over one reading of each request."""

    def __init__(self, space: Space, writer: Writer) -> None:
        self.space, self.writer = space, writer
        self._readings: WeakKeyDictionary[Match, tuple[Floats, Briefing]] = WeakKeyDictionary()

    def by_name(self) -> dict[str, "TeamGenerator"]:
        return {name: TeamGenerator(self, name) for name in GENERATORS}

    def reading(self, match: Match) -> tuple[Floats, Briefing]:
        if match not in self._readings:
            ids = np.array([self.writer.tokenizer.encode(prompt_of(match)).ids])
            (memory,) = self.writer.encoder(ids, np.ones_like(ids))
            self._readings[match] = memory, briefing(self.space, match)
        return self._readings[match]


class TeamGenerator:
    def __init__(self, shared: TeamGenerators, name: str) -> None:
        self._shared, self._name = shared, name

    def propose(self, match: Match) -> Proposal:
        """Members are learnt in shuffled order, so the first step is each expert's share of the team's places."""
        memory, (experts, sources, context) = self._shared.reading(match)
        (first,) = np.exp(self._next(memory, context, np.zeros((1, 0), int)))
        chances = Votes(experts, -np.expm1(-match.usual_size * first))
        return Proposal(chances, sources[:5]) if self._name == "rag" else Proposal(chances)

    def write(self, match: Match, wishes: Wishes) -> list[list[int]]:
        """Diverse beam search, one beam a group: each beam shuns the members of those before it."""
        memory, (experts, _, context) = self._shared.reading(match)
        if not np.isin(wishes.include, experts).all():
            experts, _, context = briefing(self._shared.space, match, wishes.include)
        is_excluded = np.isin(experts, wishes.exclude)
        teams = [np.searchsorted(experts, wishes.include).tolist() for _ in range(wishes.teams)]
        while len(teams[0]) < min(wishes.size, (~is_excluded).sum()):
            scores = self._next(memory, context, np.array(teams, int)) + IMPOSSIBLE * is_excluded
            for beam, team in enumerate(teams):
                for earlier in teams[:beam]:
                    scores[beam, earlier] -= REPEAT_PENALTY
                    if set(team) < set(earlier):  # One step from being that team again.
                        scores[beam, earlier] += IMPOSSIBLE / 2
                team.append(int(scores[beam].argmax()))
        return list({frozenset(team): experts[team].tolist() for team in teams}.values())

    def _next(self, memory: Floats, context: Context, chosen: Ints) -> Floats:
        """Beams by experts: log P(next member | request, those chosen), marginalised over the past teams."""
        picks = np.pad(chosen[..., None] == np.arange(len(context.tokens)), ((0, 0), (1, 0), (0, 0))).astype(np.float32)
        inputs = (np.repeat(part[None], len(chosen), axis=0) for part in (memory[0], *context.seen_by(self._name)))
        priors, steps = self._shared.writer.decoders[self._name](picks, *inputs)
        posteriors = log_softmax(priors + (steps[:, :, :-1] * picks[:, None, 1:]).sum(axis=(2, 3)), axis=1)
        return np.asarray(logsumexp(posteriors[..., None] + steps[:, :, -1], axis=1), np.float32)
