"""Trains PTF and RAG to write the teams of past works."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ml.arrays import Ints
from ml.models.generators import briefing, prompt_of
from ml.models.space import Space
from ml.models.writer import GENERATORS, Context, Writer
from ml.retrieval import Match
from ml.training.loop import Lesson, Trainer
from ml.training.recipe import Writing

BATCH = 16
MEMBERS_A_STEP = 4
"""Members are shuffled on each pass, so a few at a time teach as much as all, at a fixed cost."""


class Exercise(NamedTuple):
    prompt: str
    contexts: dict[str, Context]
    teams: Mapping[str, Ints]
    """By their places in each context's vocabulary."""


def exercise_of(space: Space, match: Match, team: Ints, recipe: Writing) -> Exercise | None:
    briefings = {"ptf": briefing(space, match, 0), "rag": briefing(space, match, recipe.past_teams)}
    teams = {name: np.flatnonzero(np.isin(each.experts, team)) for name, each in briefings.items()}
    contexts = {name: Context(*(part.half() for part in each.context)) for name, each in briefings.items()}
    return Exercise(prompt_of(match), contexts, teams) if len(teams["ptf"]) else None


def train_writer(
    trainer: Trainer, writer: Writer, exercises: Sequence[Exercise], validation: Sequence[Exercise], recipe: Writing
) -> None:
    memories: dict[str, Tensor] = {}

    def read(prompts: list[str]) -> Tensor:
        if recipe.tunes_encoder:
            return writer.read(prompts)
        if unread := [prompt for prompt in prompts if prompt not in memories]:
            with torch.no_grad():
                writer.encoder.eval()
                memories.update(zip(unread, writer.read(unread), strict=True))
        return torch.stack([memories[prompt] for prompt in prompts])

    def loss_of(batch: Sequence[Exercise], random: np.random.Generator) -> Tensor:
        memory, losses = read([exercise.prompt for exercise in batch]), []
        for name in GENERATORS:
            shuffled = [torch.as_tensor(random.permutation(each.teams[name])[:MEMBERS_A_STEP]) for each in batch]
            teams = pad_sequence(shuffled, batch_first=True, padding_value=-1).to(memory.device)
            context = _stacked([exercise.contexts[name] for exercise in batch], memory.device)
            losses.append(-writer.decoder(name).log_likelihood(memory, context, teams).mean())
        return torch.stack(losses).sum()

    def loss(numbers: Ints, random: np.random.Generator) -> Tensor:
        return loss_of([exercises[number] for number in numbers], random)

    def validate() -> float:
        random = np.random.default_rng(0)
        return -sum(float(loss_of(validation[at : at + BATCH], random)) for at in range(0, len(validation), BATCH))

    weights = [*writer.decoders.parameters(), *(writer.encoder.parameters() if recipe.tunes_encoder else [])]
    dials = [dial for name in GENERATORS for dial in (writer.decoder(name).instinct, writer.decoder(name).trust)]
    rates = [(dials, 0.05), ([weight for weight in weights if all(weight is not dial for dial in dials)], 3e-4)]
    trainer.fit(Lesson("PTF and RAG generators", writer, rates, len(exercises), BATCH, recipe.epochs, loss, validate))


def _stacked(contexts: Sequence[Context], device: torch.device) -> Context:
    vectors, tokens, past_vectors, past_members, past_cues = zip(*contexts, strict=True)
    parts = (
        torch.stack(vectors),
        pad_sequence(list(tokens), batch_first=True),
        torch.stack(past_vectors),
        pad_sequence([members.T for members in past_members], batch_first=True).mT,
        torch.stack(past_cues),
    )
    return Context(*(part.to(device, torch.float32) for part in parts))
