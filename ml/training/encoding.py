"""Trains the encoder contrastively: two works with a member in common belong together."""

import math

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import cross_entropy, normalize

from convene.progress import track
from convene.ties import MAX_TIE_AUTHORS
from ml.arrays import Floats, Ints, Mask, best
from ml.compiled import compiled
from ml.corpus import Corpus
from ml.models.encoder import WIDTH, Encoder, weighted_sums
from ml.models.space import Meanings, readings_of
from ml.retrieval import History
from ml.terms import Terms
from ml.training.loop import Trainer, rate_at
from ml.training.recipe import Recipe

TERMS_OF_EACH_KIND = 50_000
BATCH = 512
TEMPERATURE = 0.03
TERM_DROPOUT = 0.4
PROJECTION_RATE = 1e-3
HALF_LIFE_YEARS = 8
ANALYSED_WORKS = 50_000


class EncoderSchool:
    """Starts every encoder from the same latent semantic analysis, so that their spaces line up."""

    def __init__(self, corpus: Corpus, meanings: Meanings | None, trainer: Trainer, recipe: Recipe) -> None:
        self._corpus, self._meanings, self._trainer, self._recipe = corpus, meanings, trainer, recipe
        torch.manual_seed(trainer.seed)
        projection = 0.8 * torch.nn.init.orthogonal_(torch.empty(len(meanings.centre) if meanings else 0, WIDTH))
        blank = Encoder(*_vocabulary(corpus), np.zeros((0, WIDTH), np.float32), projection.numpy())
        self._bags = blank.bags(corpus)
        self._start = blank._replace(vectors=_main_directions(self._bags[:: len(corpus) // ANALYSED_WORKS + 1]))

    def train(self, name: str, known: Mask) -> Encoder:
        learnt = self._trainer.remembered(name, lambda: self._learn(name, _Pairs(self._corpus, known)))
        return self._start._replace(vectors=learnt["vectors"], projection=learnt["projection"])

    def _learn(self, name: str, pairs: "_Pairs") -> dict[str, Floats]:
        """A step touches few of the terms' vectors, so they are updated in place, and torch does the rest."""
        vectors, histories = self._start.vectors.copy(), np.zeros(len(self._start.terms), np.float32)
        projection = torch.tensor(self._start.projection, requires_grad=True)
        optimizer, random = torch.optim.Adam([projection]), np.random.default_rng(self._trainer.seed)
        steps = min(math.ceil(len(pairs.works) / BATCH) * self._recipe.encoder_epochs, self._recipe.encoder_steps)
        term_rate = min(max(len(pairs.works) / 10_000, 0.6), 1.2)  # A small network is soon learnt by heart.
        for step in track(range(steps), f"Training the {name}"):
            firsts, seconds = pairs.draw(random)
            bags = self._bags[works := np.concatenate([firsts, seconds])]
            bags.data *= random.random(bags.nnz, np.float32) > TERM_DROPOUT
            bags.eliminate_zeros()
            sums = torch.as_tensor(weighted_sums(bags, vectors)).requires_grad_()
            read = torch.as_tensor(readings_of(self._meanings, works))
            ones, others = normalize(normalize(sums) + read @ projection).chunk(2)
            is_kin = torch.as_tensor(pairs.share_a_member(firsts, seconds)).fill_diagonal_(False)
            logits, own = (ones @ others.T / TEMPERATURE).masked_fill(is_kin, -1e4), torch.arange(len(firsts))
            optimizer.zero_grad()
            (cross_entropy(logits, own) + cross_entropy(logits.T, own)).backward()
            optimizer.param_groups[0]["lr"] = PROJECTION_RATE * rate_at(step, steps)
            optimizer.step()
            assert sums.grad is not None
            by_term = bags.tocsc()
            cells = by_term.indptr, by_term.indices, by_term.data
            _adagrad(*cells, sums.grad.numpy(), vectors, histories, term_rate * rate_at(step, steps))
        return {"vectors": vectors, "projection": projection.detach().numpy()}


@compiled
def _adagrad(
    offsets: Ints, texts: Ints, weights: Floats, gradients: Floats, vectors: Floats, histories: Floats, rate: float
) -> None:
    """With one history of squared gradients for each term."""
    gradient = np.zeros(vectors.shape[1], np.float32)
    for term in np.flatnonzero(np.diff(offsets)):
        gradient[:], squares, vector = 0, np.float32(0), vectors[term]
        for cell in range(offsets[term], offsets[term + 1]):
            of_text, weight = gradients[texts[cell]], weights[cell]
            for dimension in range(len(gradient)):
                gradient[dimension] += weight * of_text[dimension]
        for dimension in range(len(gradient)):
            squares += gradient[dimension] * gradient[dimension]
        histories[term] += squares / len(gradient)
        step = np.float32(rate / np.sqrt(histories[term] + 1e-30))
        for dimension in range(len(gradient)):
            vector[dimension] -= step * gradient[dimension]


def _vocabulary(corpus: Corpus) -> tuple[Terms, Floats]:
    """The terms, and their rarity."""
    kinds = []
    for table, fewest_works in ((corpus.words, 2), (corpus.pairs, 3)):
        commonest = best(np.where(table.frequencies >= fewest_works, table.frequencies, 0.0), TERMS_OF_EACH_KIND)
        kinds.append((table.labels[commonest], table.frequencies[commonest]))
    terms, frequencies = map(np.concatenate, zip(*kinds, strict=True))
    order = np.argsort(terms)
    return terms[order], np.log((len(corpus) + 1) / frequencies[order], dtype=np.float32)


def _main_directions(bags: "sparse.csr_array[np.float32]") -> Floats:
    """Two rounds of subspace iteration: rough, but training does the rest."""
    scaled = (sparse.diags_array(1 / (np.sqrt((bags * bags).sum(axis=1)) + 5), dtype=np.float32) @ bags).tocsr()
    basis, by_term = torch.randn(bags.shape[1], WIDTH), scaled.T.tocsr()
    for _ in range(2):
        basis = torch.linalg.qr(torch.as_tensor(weighted_sums(by_term, weighted_sums(scaled, basis.numpy())))).Q
        basis = basis.contiguous()
    return torch.nn.functional.pad(basis * len(basis) ** 0.5, (0, WIDTH - basis.shape[1])).numpy()


class _Pairs:
    def __init__(self, corpus: Corpus, known: Mask) -> None:
        self._years = corpus.years
        counted = known & (corpus.team_sizes <= MAX_TIE_AUTHORS)
        members = sparse.diags_array(counted, dtype=np.float32) @ corpus.members.rows.sign()
        self._members = (members @ sparse.diags_array(members.sum(axis=0) > 1, dtype=np.float32)).tocsr()
        self._members.eliminate_zeros()
        self._authored = self._members.T.tocsr()
        self.works = np.flatnonzero(np.diff(self._members.indptr))
        self._odds = np.cumsum(
            np.exp2(-History(corpus, known).ages[self.works].clip(0, 25) / HALF_LIFE_YEARS), dtype=float
        )

    def draw(self, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Some works, rather recent ones. For each, another by one of its members, rather from near its year."""
        works = np.unique(self.works[np.searchsorted(self._odds, random.random(BATCH) * self._odds[-1])])
        members = _any_of(self._members, works, random)
        others = _any_of(self._authored, np.repeat(members[:, None], 4, axis=1), random)
        distances = np.abs(self._years[others] - self._years[works, None]).clip(max=50) / 5
        distances += random.random(others.shape) + 99 * (others == works[:, None])
        return works, others[np.arange(len(works)), distances.argmin(axis=1)]

    def share_a_member(self, firsts: Ints, seconds: Ints) -> Mask:
        return np.greater((self._members[firsts] @ self._members[seconds].T).toarray(), 0)


def _any_of(matrix: "sparse.csr_array[np.float32]", rows: Ints, random: np.random.Generator) -> Ints:
    return matrix.indices[random.integers(matrix.indptr[rows], matrix.indptr[rows + 1])]
