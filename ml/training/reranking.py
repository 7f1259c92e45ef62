"""Teaches the reranker on past works, each asked as a request against a history that hides it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from convene.ties import HALF_LIFE_YEARS, MAX_TIE_AUTHORS
from ml.arrays import Floats, Ints, Mask
from ml.careers import Careers
from ml.features import EDGE_KINDS, features_of
from ml.generator import Proposal
from ml.models.space import Space
from ml.networks.reranker import Reranker
from ml.ranker import Subgraph, Ties, pool
from ml.retrieval import History, Match
from ml.training.loop import Lesson, Trainer

FEWEST_EPOCHS, EXAMPLES_WORTH_AN_EPOCH = 4, 1800
"""Few examples are soon learnt by heart."""


class Example(NamedTuple):
    """Held in half precision, with a list of ties, because there are tens of thousands."""

    nodes: Floats
    pairs: Ints
    edges: Floats
    is_member: Floats
    team_size: int


def past_ties(history: History, experts: Ints) -> Ties:
    """The ties that the graph would hold if it held only the visible works."""
    careers = Careers(history, experts)
    counted = (careers.sizes <= MAX_TIE_AUTHORS).astype(np.float32)
    strengths = counted * np.exp2(-careers.ages / HALF_LIFE_YEARS) / (careers.sizes - 1).clip(min=1)
    return Ties(*careers.joint(np.stack([counted, strengths])))


def example_of(match: Match, proposals: dict[str, Proposal], space: Space, members: Ints) -> Example:
    experts = pool(match, proposals)
    ties = past_ties(match.history, experts)
    nodes, edges = features_of(Subgraph(match, proposals, experts, len(experts), ties), space)
    firsts, seconds = np.nonzero(ties.papers)
    return Example(
        nodes.astype(np.float16),
        np.array([firsts, seconds], np.int16),
        edges[:, firsts, seconds].astype(np.float16),
        np.isin(experts, members).astype(np.float32),
        len(members),
    )


class _Batch(NamedTuple):
    nodes: Tensor
    edges: Tensor
    in_pool: Tensor
    is_member: Tensor
    team_sizes: Tensor

    @staticmethod
    def of(examples: Sequence[Example], device: torch.device) -> "_Batch":
        count, size = len(examples), max(len(example.nodes) for example in examples)
        nodes = np.zeros((count, size, examples[0].nodes.shape[1]), np.float16)
        edges = np.zeros((EDGE_KINDS, count, size, size), np.float32)
        in_pool, is_member = np.zeros((count, size), bool), np.zeros((count, size), np.float32)
        for number, example in enumerate(examples):
            own, (firsts, seconds) = (number, slice(len(example.nodes))), example.pairs
            nodes[own], is_member[own], in_pool[own] = example.nodes, example.is_member, True
            edges[:, number, firsts, seconds] = example.edges
        sizes = np.array([example.team_size for example in examples], np.float32)
        parts = nodes, edges.swapaxes(0, 1), in_pool, is_member, sizes
        return _Batch(*(torch.as_tensor(part, device=device) for part in parts))

    def logits(self, model: Reranker) -> list[Tensor]:
        return [each.masked_fill(~self.in_pool, -30) for each in model(self.nodes.float(), self.edges, self.in_pool)]

    def loss(self, logits: Tensor) -> Tensor:
        """Listwise, for the order, and pointwise, which makes the scores probabilities."""
        listwise = -(logits.log_softmax(1) * self.is_member).sum(1) / self.team_sizes
        pointwise = nn.functional.binary_cross_entropy_with_logits(logits, self.is_member, reduction="none").sum(1)
        return (listwise + pointwise / 4).mean()


def train_reranker(
    trainer: Trainer, examples: Sequence[Example], validation: Sequence[Example], most_epochs: int
) -> Reranker:
    torch.manual_seed(trainer.seed)
    sample = np.concatenate([example.nodes for example in examples[:: len(examples) // 500 + 1]], dtype=np.float32)
    model = Reranker(sample.shape[1])
    model.mean[:], model.spread[:] = torch.as_tensor(sample.mean(0)), torch.as_tensor(sample.std(0) + 0.05)

    def loss(numbers: Ints, _: np.random.Generator) -> Tensor:
        batch = _Batch.of([examples[number] for number in numbers], trainer.device)
        *earlier, last = map(batch.loss, batch.logits(model))
        return last + 0.1 * sum(earlier)

    def validate() -> float:
        return -sum(float(batch.loss(logits)) for batch, logits in _scored(model, validation))

    epochs = min(most_epochs, max(FEWEST_EPOCHS, len(examples) // EXAMPLES_WORTH_AN_EPOCH))
    rates = [(model.parameters(), 4e-3)]
    trainer.fit(Lesson("reranker", model, rates, len(examples), 16, epochs, loss, validate, weight_decay=0.05))
    return model


def ndcg(is_member: Floats | Mask, team_size: int) -> float:
    """At 10, from whether each ranked candidate is a member."""
    discounts = 1 / np.log2(np.arange(2, 12))
    return float(is_member[:10] @ discounts[: len(is_member)] / discounts[:team_size].sum())


def ndcgs(model: Reranker, examples: Sequence[Example]) -> Floats:
    ranked = (
        batch.is_member.gather(1, logits.argsort(1, descending=True)) for batch, logits in _scored(model, examples)
    )
    rows = (row for batch in ranked for row in batch.cpu().numpy())
    return np.array([ndcg(row, example.team_size) for row, example in zip(rows, examples, strict=True)])


@torch.no_grad()
def _scored(model: Reranker, examples: Sequence[Example]) -> Iterator[tuple[_Batch, Tensor]]:
    for start in range(0, len(examples), 32):
        batch = _Batch.of(examples[start : start + 32], model.mean.device)
        yield batch, batch.logits(model)[-1]
