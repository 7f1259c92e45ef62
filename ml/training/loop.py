"""The one training loop: seeded, stopped early, resumable, and spread over processes by accelerate."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import gather_object, reduce
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from convene.progress import console, progress, track
from ml.arrays import Floats, Ints

LEAST_PATIENCE = 2
WARM_UP_STEPS = 10
CHECKPOINT_SECONDS = 20

T = TypeVar("T")
R = TypeVar("R")


def rate_at(step: int, steps: int) -> float:
    """The share of the peak learning rate."""
    return min((step + 1) / WARM_UP_STEPS, 1.02 - step / steps)


@dataclass(frozen=True)
class Lesson:
    """One model and how it learns. Examples are numbered from 0."""

    name: str
    model: nn.Module
    rates: Iterable[tuple[Iterable[nn.Parameter], float]]
    examples: int
    batch_size: int
    epochs: int
    loss: Callable[[Ints, np.random.Generator], Tensor]
    validate: Callable[[], float] | None = None
    """Higher is better."""
    weight_decay: float = 0.0


@dataclass(frozen=True)
class Trainer:
    seed: int
    checkpoints: Path
    """Particular to the data, the recipe and the seed."""

    @property
    def processes(self) -> Any:
        return PartialState(cpu=not torch.cuda.is_available())

    @property
    def device(self) -> torch.device:
        return torch.device(self.processes.device)

    def map(self, function: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
        """Each process does a share, and all get every result."""
        threads = ThreadPoolExecutor(torch.get_num_threads())
        with self.processes.split_between_processes(list(items)) as share, threadpool_limits(1):
            try:
                results = [
                    found for _, found in zip(track(share, description), threads.map(function, share), strict=True)
                ]
            finally:
                threads.shutdown(cancel_futures=True)
        return list(gather_object(results))

    def remembered(self, name: str, learn: Callable[[], dict[str, Floats]]) -> dict[str, Floats]:
        """What one process learns, for all of them and for a run that resumes."""
        checkpoint = self.checkpoints / f"{name}.pt"
        with self.processes.main_process_first():
            if not checkpoint.exists():
                self._save({key: torch.as_tensor(value) for key, value in learn().items()}, checkpoint)
            return {key: value.numpy() for key, value in torch.load(checkpoint, weights_only=True).items()}

    def fit(self, lesson: Lesson) -> None:
        """Leaves the model at its best epoch, ready for inference."""
        model = lesson.model.to(self.device)
        groups = [{"params": list(parameters), "lr": rate, "peak": rate} for parameters, rate in lesson.rates]
        optimizer = torch.optim.AdamW(groups, weight_decay=lesson.weight_decay, fused=True)
        checkpoint = self.checkpoints / f"{lesson.name}.pt"
        state: dict[str, Any] = {"epoch": 0, "best epoch": 0, "score": -math.inf, "best": model.state_dict()}
        if checkpoint.exists():
            state = torch.load(checkpoint, map_location=self.device, weights_only=True)
            model.load_state_dict(state["model"])
            optimizer.load_state_dict(state["optimizer"])
            console.print(f"Resuming the {lesson.name} after epoch {state['epoch']}")
        steps = math.ceil(lesson.examples / lesson.batch_size)
        saved = time.monotonic()
        patience = max(LEAST_PATIENCE, lesson.epochs // 2)  # Scores wander until the learning rate has fallen.

        def is_done() -> bool:
            return not steps or state["epoch"] >= min(lesson.epochs, state["best epoch"] + patience)

        with progress(f"Training the {lesson.name}", steps * (lesson.epochs - state["epoch"])) as advance:
            while not is_done():
                self._epoch(lesson, optimizer, state["epoch"], steps, advance)
                state["epoch"] += 1
                score = self._score(lesson) if lesson.validate else state["epoch"]
                if score > state["score"]:
                    weights = copy.deepcopy(model.state_dict()) if lesson.validate else model.state_dict()
                    state |= {"score": score, "best epoch": state["epoch"], "best": weights}
                if is_done() or time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self._save(state | {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, checkpoint)
                    saved = time.monotonic()
        model.load_state_dict(state["best"])
        model.eval()

    def _epoch(
        self, lesson: Lesson, optimizer: torch.optim.Optimizer, epoch: int, steps: int, advance: Callable[[float], None]
    ) -> None:
        rank, processes = self.processes.process_index, self.processes.num_processes
        order = np.random.default_rng([self.seed, epoch]).permutation(lesson.examples)
        random = np.random.default_rng([self.seed, epoch, rank + 1])
        torch.manual_seed(int(random.integers(1 << 31)))
        lesson.model.train()
        for step, batch in enumerate(np.array_split(order, steps), epoch * steps):
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * rate_at(step, steps * lesson.epochs)
            optimizer.zero_grad()
            lesson.loss(batch[rank % len(batch) :: processes], random).backward()
            if processes > 1:
                for parameter in lesson.model.parameters():
                    if parameter.grad is not None:
                        parameter.grad = reduce(parameter.grad, "mean")
            optimizer.step()
            advance(1)

    def _score(self, lesson: Lesson) -> float:
        assert lesson.validate
        lesson.model.eval()
        with torch.no_grad():
            # Averaged, so that every process stops at the same epoch.
            return float(reduce(torch.tensor(lesson.validate(), device=self.device), "mean"))

    def _save(self, state: dict[str, Any], checkpoint: Path) -> None:
        if self.processes.is_main_process:
            self.checkpoints.mkdir(parents=True, exist_ok=True)
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
