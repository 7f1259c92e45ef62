"""The neural baselines of the team formation papers, each trained from scratch on the words of a request."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.arrays import Ints, best, places
from ml.corpus import Corpus
from ml.evaluation.baselines import System, answer_from
from ml.evaluation.metrics import Answer
from ml.generator import Task
from ml.table import Table
from ml.terms import terms_of
from ml.training.loop import Lesson, Trainer

VOCABULARY, WORDS_A_REQUEST, LONGEST_TEAM = 10_000, 48, 8
WIDTH, BATCH = 128, 64
MOST_EPOCHS, MOST_STEPS = 20, 1500


class FeedForward(nn.Module):
    """Multi-label: each expert is a separate yes or no. Words and teams are numbered from 1, with 0 for padding."""

    def __init__(self, experts: int, examples: int) -> None:
        super().__init__()
        self.examples = examples
        self.words = nn.EmbeddingBag(VOCABULARY + 1, WIDTH, mode="sum", padding_idx=0)
        nn.init.normal_(self.words.weight, std=0.02)
        self.output = nn.Linear(WIDTH, experts + 1)

    def weights(self) -> Tensor:
        return self.output.weight

    def forward(self, words: Tensor) -> Tensor:
        hidden = functional.dropout(torch.tanh(self.words(words)), 0.3, self.training)
        return functional.linear(hidden, self.weights(), self.output.bias) - 3

    def loss(self, words: Tensor, teams: Tensor) -> Tensor:
        logits = self(words)
        is_member = torch.zeros_like(logits).scatter(1, teams, 1.0)
        # Members weigh more, as under the papers' negative sampling, or the model would learn to say no to all.
        emphasis = logits.new_tensor(logits.shape[1] / 100).clamp(min=1)
        losses = functional.binary_cross_entropy_with_logits(logits, is_member, pos_weight=emphasis, reduction="none")
        return torch.div(losses[:, 1:].sum(1).mean(), emphasis)


class VariationalBayesian(FeedForward):
    """The output weights are Gaussians, learnt by Bayes by backprop. It predicts with their means."""

    def __init__(self, experts: int, examples: int) -> None:
        super().__init__(experts, examples)
        self.log_spread = nn.Parameter(torch.full_like(self.output.weight, -3))

    def weights(self) -> Tensor:
        noise = torch.randn_like(self.log_spread) * self.log_spread.exp() if self.training else 0
        return self.output.weight + noise

    def loss(self, words: Tensor, teams: Tensor) -> Tensor:
        divergence = (self.output.weight**2 + (2 * self.log_spread).exp() - 1) / 2 - self.log_spread
        return super().loss(words, teams) + divergence.sum() / (self.examples * WIDTH)


class Translative(nn.Module):
    """A transformer that translates a sequence of words into a sequence of experts."""

    def __init__(self, experts: int, examples: int) -> None:
        super().__init__()
        self.words, self.experts = nn.Embedding(VOCABULARY + 1, WIDTH), nn.Embedding(experts + 1, WIDTH)
        self.transformer = nn.Transformer(WIDTH, 4, 1, 1, 2 * WIDTH, batch_first=True)
        self.transformer.encoder.use_nested_tensor = False
        self.output = nn.Linear(WIDTH, experts + 1)

    def steps(self, words: Tensor, written: Tensor) -> Tensor:
        words, written = functional.pad(words, (1, 0)), functional.pad(written, (1, 0))
        is_padding = functional.pad(words[:, 1:] == 0, (1, 0))
        states: Tensor = self.transformer(
            self.words(words),
            self.experts(written),
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(written.shape[1], words.device),
            src_key_padding_mask=is_padding,
            memory_key_padding_mask=is_padding,
        )
        return states

    def forward(self, words: Tensor) -> Tensor:
        logits: Tensor = self.output(self.steps(words, words[:, :0])[:, 0])
        return logits

    def loss(self, words: Tensor, teams: Tensor) -> Tensor:
        return functional.cross_entropy(self.output(self.steps(words, teams[:, :-1])[teams > 0]), teams[teams > 0])


NETWORKS: dict[str, tuple[type[FeedForward | Translative], float]] = {
    "feed-forward": (FeedForward, 1e-2),
    "variational Bayesian": (VariationalBayesian, 1e-2),
    "Translative": (Translative, 3e-3),
}


class NeuralBaselines:
    def __init__(self, corpus: Corpus, tasks: Sequence[Task], trainer: Trainer) -> None:
        """`tasks` holds each work of the corpus as a request, in the form that will be asked."""
        self._corpus, self._trainer = corpus, trainer
        commonest = np.sort(best(corpus.words.frequencies.astype(float), VOCABULARY))
        self._terms, self._rarity = corpus.words.labels[commonest], 1 / corpus.words.frequencies[commonest]
        self._requests = self._coded(tasks)

    def _coded(self, tasks: Sequence[Task]) -> Tensor:
        """Each request's rarest known words."""
        table = Table.of_terms(len(tasks), *terms_of(task.wording for task in tasks)[0])
        numbers, coded = places(self._terms, table.labels), np.zeros((len(tasks), WORDS_A_REQUEST), int)
        for row in range(len(tasks)):
            words = numbers[table.in_row(row)]
            words = words[words >= 0]
            words = words[best(self._rarity[words], WORDS_A_REQUEST)]
            coded[row, : len(words)] = words + 1
        return torch.as_tensor(coded, device=self._trainer.device)

    def systems(self) -> dict[str, System]:
        return {name: partial(self._answer, self._trained(name)) for name in NETWORKS}

    def _trained(self, name: str) -> nn.Module:
        (kind, rate), members, examples = NETWORKS[name], self._corpus.members, len(self._corpus)
        torch.manual_seed(self._trainer.seed)
        model = kind(len(members.labels), examples)

        def loss(works: Ints, random: np.random.Generator) -> Tensor:
            teams = [torch.as_tensor(random.permutation(members.in_row(work))[:LONGEST_TEAM] + 1) for work in works]
            padded = nn.utils.rnn.pad_sequence(teams, batch_first=True).to(self._requests)
            return model.loss(self._requests[works], padded)

        epochs = max(min(MOST_EPOCHS, MOST_STEPS // math.ceil(examples / BATCH)), 1)
        self._trainer.fit(
            Lesson(f"{name} baseline", model, [(model.parameters(), rate)], examples, BATCH, epochs, loss)
        )
        return model

    @torch.no_grad()
    def _answer(self, model: nn.Module, task: Task) -> Answer:
        return answer_from(model(self._coded([task]))[0, 1:].softmax(0).cpu().numpy(), self._corpus)
