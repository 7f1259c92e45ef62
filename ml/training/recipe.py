"""How much to train, given the hardware."""

from dataclasses import dataclass

T5_SIZES = {size: f"google-t5/t5-{size}" for size in ("small", "base", "large")}


@dataclass(frozen=True)
class Writing:
    """The recipe of PTF and RAG."""

    t5: str
    layers: int | None
    """How many of T5's layers to keep in each stack, or all."""
    tunes_encoder: bool
    prompt_tokens: int
    slots: int
    requests: int
    epochs: int


@dataclass(frozen=True)
class Recipe:
    name: str
    encoder_epochs: int
    encoder_steps: int
    """Caps the epochs on a large network."""
    requests: int
    """For the reranker."""
    reranker_epochs: int
    """At most."""
    writing: Writing | None = None


def recipe_for(quick: bool, has_gpu: bool, t5: str = "small") -> Recipe:
    t5 = T5_SIZES.get(t5, t5)
    if quick:
        return Recipe("quick", 30, 700, 10_000, 4)
    if has_gpu:
        return Recipe("gpu", 30, 4000, 30_000, 8, Writing(t5, None, True, 320, 16, 16_000, 6))
    return Recipe("cpu", 30, 3000, 15_000, 8, Writing(t5, 2, False, 128, 4, 1500, 2))
