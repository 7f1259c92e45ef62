"""Maps a text to a vector, such that the works of the same people lie close together."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ml.arrays import Ints
from ml.terms import Terms


class Encoder(nn.Module):
    """A weighted bag of terms, plus a pretrained sentence model's reading where there is one."""

    terms: Tensor
    rarity: Tensor

    def __init__(self, terms: int, width: int, reading_width: int) -> None:
        super().__init__()
        self.register_buffer("terms", torch.zeros(terms, dtype=torch.int64))
        self.register_buffer("rarity", torch.zeros(terms))
        self.vectors = nn.Parameter(torch.zeros(terms, width))
        self.projection = nn.Parameter(torch.zeros(reading_width, width))

    def places(self, terms: Terms) -> Ints:
        """The row of each term, or -1."""
        known = self.terms.cpu().numpy().view(np.uint64)
        rows = np.searchsorted(known, terms).clip(max=len(known) - 1)
        return np.where(known[rows] == terms, rows, -1)

    def forward(self, bags: "sparse.csr_array[np.float32]", readings: Tensor) -> Tensor:
        """`bags` holds counts, texts by this encoder's terms."""
        terms, offsets, counts = (
            torch.as_tensor(part, device=self.vectors.device) for part in (bags.indices, bags.indptr, bags.data)
        )
        weights = nn.functional.dropout(counts.sqrt() * self.rarity[terms], 0.3, self.training)
        summed = nn.functional.embedding_bag(
            terms, self.vectors, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
        )
        return nn.functional.normalize(nn.functional.normalize(summed) + readings @ self.projection)
