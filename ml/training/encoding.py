"""Trains the encoder contrastively: two works with a member in common belong together."""

import math

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import cross_entropy

from convene.ties import MAX_TIE_AUTHORS
from ml.arrays import Floats, Ints, Mask, best
from ml.corpus import Corpus
from ml.models.encoder import WIDTH, Encoder
from ml.models.space import centred
from ml.training.loop import Lesson, Trainer
from ml.training.recipe import Recipe

TERMS_OF_EACH_KIND = 50_000
BATCH = 512
TEMPERATURE = 0.03


class EncoderSchool:
    """Starts every encoder from the same latent semantic analysis, so that their spaces line up."""

    def __init__(self, corpus: Corpus, readings: Floats, trainer: Trainer, recipe: Recipe) -> None:
        self._corpus, self._trainer, self._recipe = corpus, trainer, recipe
        self._readings = centred(readings, readings.mean(axis=0))
        self._start = _vocabulary(corpus, readings.shape[1])
        self._bags = self._start.bags_of(corpus)
        torch.manual_seed(trainer.seed)
        self._start.vectors.data = _main_directions(self._bags)
        self._start.projection.data = 0.8 * torch.nn.init.orthogonal_(self._start.projection.data)

    def train(self, name: str, known: Mask) -> Encoder:
        encoder = Encoder(**self._start.shape)
        encoder.load_state_dict(self._start.state_dict())
        pairs = _Pairs(self._corpus, known)

        def loss(numbers: Ints, random: np.random.Generator) -> Tensor:
            firsts, seconds = pairs.draw(numbers, random)
            works = np.concatenate([firsts, seconds])
            ones, others = encoder(self._bags[works], self._readings[works]).chunk(2)
            is_kin = torch.as_tensor(pairs.share_a_member(firsts, seconds), device=ones.device).fill_diagonal_(False)
            logits = (ones @ others.T / TEMPERATURE).masked_fill(is_kin, -1e4)
            own = torch.arange(len(logits), device=ones.device)
            return cross_entropy(logits, own) + cross_entropy(logits.T, own)

        steps = max(math.ceil(len(pairs.works) / BATCH), 1)
        epochs = max(min(self._recipe.encoder_epochs, self._recipe.encoder_steps // steps), 1)
        rates = [([encoder.vectors], 0.2), ([encoder.projection], 1e-3)]
        self._trainer.fit(Lesson(name, encoder, rates, len(pairs.works), BATCH, epochs, loss))
        return encoder


def _vocabulary(corpus: Corpus, reading_width: int) -> Encoder:
    kinds = []
    for table, fewest_works in ((corpus.words, 2), (corpus.pairs, 3)):
        commonest = best(np.where(table.frequencies >= fewest_works, table.frequencies, 0.0), TERMS_OF_EACH_KIND)
        kinds.append((table.labels[commonest], table.frequencies[commonest]))
    terms, frequencies = map(np.concatenate, zip(*kinds, strict=True))
    encoder, order = Encoder(len(terms), reading_width), np.argsort(terms)
    encoder.terms[:] = torch.as_tensor(terms[order].view(np.int64))
    encoder.rarity[:] = torch.as_tensor(np.log((len(corpus) + 1) / frequencies[order]))
    return encoder


def _main_directions(bags: "sparse.csr_array[np.float32]") -> Tensor:
    """Two rounds of subspace iteration: rough, but training does the rest."""
    scaled = sparse.diags_array(1 / (np.sqrt((bags * bags).sum(axis=1)) + 5), dtype=np.float32) @ bags
    basis = torch.randn(bags.shape[1], WIDTH)
    for _ in range(2):
        basis = torch.linalg.qr(torch.as_tensor(scaled.T @ (scaled @ basis.numpy()))).Q.contiguous()
    return torch.nn.functional.pad(basis * len(basis) ** 0.5, (0, WIDTH - basis.shape[1]))


class _Pairs:
    def __init__(self, corpus: Corpus, known: Mask) -> None:
        self._years = corpus.years
        counted = known & (corpus.team_sizes <= MAX_TIE_AUTHORS)
        members = sparse.diags_array(counted, dtype=np.float32) @ corpus.members.rows.sign()
        self._members = (members @ sparse.diags_array(members.sum(axis=0) > 1, dtype=np.float32)).tocsr()
        self._members.eliminate_zeros()
        self._authored = self._members.T.tocsr()
        self.works = np.flatnonzero(np.diff(self._members.indptr))

    def draw(self, numbers: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
        """For each work, another by one of its members, rather from near its year, since interests drift."""
        works = self.works[numbers]
        members = _any_of(self._members, works, random)
        others = _any_of(self._authored, np.repeat(members[:, None], 4, axis=1), random)
        distances = np.abs(self._years[others] - self._years[works, None]).clip(max=50) / 5
        distances += random.random(others.shape) + 99 * (others == works[:, None])
        return works, others[np.arange(len(works)), distances.argmin(axis=1)]

    def share_a_member(self, firsts: Ints, seconds: Ints) -> Mask:
        return np.greater((self._members[firsts] @ self._members[seconds].T).toarray(), 0)


def _any_of(matrix: "sparse.csr_array[np.float32]", rows: Ints, random: np.random.Generator) -> Ints:
    return matrix.indices[random.integers(matrix.indptr[rows], matrix.indptr[rows + 1])]
