"""Pretrained models, by name from the Hugging Face hub or from a folder."""

from typing import Any

import transformers

from convene.errors import UnavailableError

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def pretrained(name: str, **options: Any) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    try:
        return transformers.AutoModel.from_pretrained(name, **options), transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"Cannot load the pretrained model {name}: {str(error).splitlines()[0]} Check the name and the connection "
            "to huggingface.co, or run `convene train --quick`, which needs no download."
        ) from error
