"""Trains PTF and RAG to write the teams of past works."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ml.arrays import Ints
from ml.models.briefing import Context, briefing, prompt_of
from ml.models.space import Space
from ml.networks.writer import T5Writer
from ml.retrieval import Match
from ml.training.loop import Lesson, Trainer
from ml.training.recipe import Writing

BATCH = 16
MEMBERS_A_STEP = 4
"""Members are shuffled on each pass, so a few at a time teach as much as all, at a fixed cost."""


class Exercise(NamedTuple):
    prompt: str
    context: Context
    """In half precision, because there are thousands."""
    team: Ints
    """By their places in the context's vocabulary."""


def exercise_of(space: Space, match: Match, team: Ints) -> Exercise | None:
    experts, _, context = briefing(space, match)
    team = np.flatnonzero(np.isin(experts, team))
    return (
        Exercise(prompt_of(match), Context(*(part.astype(np.float16) for part in context)), team) if len(team) else None
    )


def train_writer(
    trainer: Trainer, writer: T5Writer, exercises: Sequence[Exercise], validation: Sequence[Exercise], recipe: Writing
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
        shuffled = [torch.as_tensor(random.permutation(each.team)[:MEMBERS_A_STEP]) for each in batch]
        teams = pad_sequence(shuffled, batch_first=True, padding_value=-1).to(memory.device)
        for name, decoder in writer.decoders.items():
            context = _stacked([exercise.context.seen_by(name) for exercise in batch], memory.device)
            losses.append(-decoder.log_likelihood(teams, memory, context).mean())
        return torch.stack(losses).sum()

    def loss(numbers: Ints, random: np.random.Generator) -> Tensor:
        return loss_of([exercises[number] for number in numbers], random)

    def validate() -> float:
        random = np.random.default_rng(0)
        return -sum(float(loss_of(validation[at : at + BATCH], random)) for at in range(0, len(validation), BATCH))

    writer.encoder.requires_grad_(recipe.tunes_encoder)
    dials = [dial for decoder in writer.decoders.values() for dial in (decoder.instinct, decoder.trust)]
    weights = [each for each in writer.parameters() if each.requires_grad and all(each is not dial for dial in dials)]
    rates = [(dials, 0.05), (weights, 3e-4)]
    trainer.fit(Lesson("PTF and RAG generators", writer, rates, len(exercises), BATCH, recipe.epochs, loss, validate))


def _stacked(contexts: Sequence[Context], device: torch.device) -> list[Tensor]:
    vectors, tokens, past_vectors, past_members, past_cues = (
        list(map(torch.as_tensor, part)) for part in zip(*contexts, strict=True)
    )
    parts = (
        torch.stack(vectors),
        pad_sequence(tokens, batch_first=True),
        torch.stack(past_vectors),
        pad_sequence([members.T for members in past_members], batch_first=True).mT,
        torch.stack(past_cues),
    )
    return [part.to(device, torch.float32) for part in parts]
