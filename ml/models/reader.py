"""A pretrained sentence model, used as published. It knows that two wordings mean the same."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ml.arrays import Floats
from ml.models.pretrained import pretrained

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 160
BATCH = 16


class Reader:
    def __init__(self, name: str = SENTENCE_MODEL) -> None:
        self._model, self._tokenizer = pretrained(name)
        self._model.to("cuda" if torch.cuda.is_available() else "cpu")
        self._tokenizer.backend_tokenizer.enable_truncation(TOKENS)
        self._tokenizer.backend_tokenizer.enable_padding(pad_id=self._tokenizer.pad_token_id)
        self.width: int = self._model.config.hidden_size

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text."""
        readings = np.zeros((len(texts), self.width), np.float32)
        shortest_first = np.argsort([len(text) for text in texts])
        for start in range(0, len(texts), BATCH):
            batch = shortest_first[start : start + BATCH]
            coded = self._tokenizer.backend_tokenizer.encode_batch([texts[number] for number in batch])
            ids, mask = torch.tensor(
                [[one.ids, one.attention_mask] for one in coded], device=self._model.device
            ).unbind(1)
            states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state
            readings[batch] = torch.nn.functional.normalize((states * mask[..., None]).sum(1)).cpu()
        return readings

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
