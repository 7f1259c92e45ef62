"""Pretrained models, by name from the Hugging Face hub or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from convene.errors import UnavailableError
from ml.models.reader import SENTENCE_MODEL, Reader

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def pretrained_t5(name: str) -> tuple[Any, Tokenizer]:
    with _explained_failure(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
        return transformers.AutoModel.from_pretrained(name), tokenizer


def pretrained_reader() -> Reader:
    with _explained_failure(SENTENCE_MODEL):
        files = (hf_hub_download(SENTENCE_MODEL, name) for name in ("onnx/model_quantized.onnx", "tokenizer.json"))
        return Reader(*map(Path, files))


@contextmanager
def _explained_failure(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"Cannot load the pretrained model {name}: {str(error).splitlines()[0]} Check the name and the connection "
            "to huggingface.co, or run `convene train --quick`, which needs no download."
        ) from error
