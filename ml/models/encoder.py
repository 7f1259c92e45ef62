"""Maps a text to a vector, such that the works of the same people lie close together."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ml.arrays import Floats, Ints, places
from ml.corpus import Corpus
from ml.terms import Terms

WIDTH = 256
TERM_DROPOUT = 0.3


class Encoder(nn.Module):
    """A weighted bag of terms, plus a pretrained sentence model's reading where there is one."""

    terms: Tensor
    rarity: Tensor

    def __init__(self, terms: int, reading_width: int) -> None:
        super().__init__()
        self.shape = {"terms": terms, "reading_width": reading_width}
        self.register_buffer("terms", torch.zeros(terms, dtype=torch.int64))
        self.register_buffer("rarity", torch.zeros(terms))
        self.vectors = nn.Parameter(torch.zeros(terms, WIDTH))
        self.projection = nn.Parameter(torch.zeros(reading_width, WIDTH))

    def bags(self, height: int, texts: Ints, terms: Terms, counts: Floats) -> "sparse.csr_array[np.float32]":
        """Weights, texts by this encoder's terms, from the count of each term in each text."""
        columns = places(self.terms.cpu().numpy().view(np.uint64), terms)
        texts, columns, counts = texts[columns >= 0], columns[columns >= 0], counts[columns >= 0]
        weights = (np.sqrt(counts) * self.rarity.cpu().numpy()[columns]).astype(np.float32)
        return sparse.csr_array((weights, (texts, columns)), shape=(height, len(self.terms)))

    def bags_of(self, corpus: Corpus) -> "sparse.csr_array[np.float32]":
        cells = [
            (table.columns.indices, np.repeat(table.labels, table.frequencies), table.columns.data)
            for table in (corpus.words, corpus.pairs)
        ]
        return self.bags(len(corpus), *map(np.concatenate, zip(*cells, strict=True)))

    def forward(self, bags: "sparse.csr_array[np.float32]", readings: Floats) -> Tensor:
        terms, offsets, weights, read = (
            torch.as_tensor(part, device=self.vectors.device)
            for part in (bags.indices, bags.indptr, bags.data, readings)
        )
        weights = nn.functional.dropout(weights, TERM_DROPOUT, self.training)
        summed = nn.functional.embedding_bag(
            terms, self.vectors, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
        )
        return nn.functional.normalize(nn.functional.normalize(summed) + read @ self.projection)

    @torch.no_grad()
    def encode(self, bags: "sparse.csr_array[np.float32]", readings: Floats) -> Floats:
        return np.asarray(self(bags, readings).cpu())
