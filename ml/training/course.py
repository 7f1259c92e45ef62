"""The whole of training, in order.

A model trusts a signal only as far as it deserves if that signal has not seen the answer. So the generators practise
on one fold and the reranker on others, each fold under an encoder that was trained without it. The encoder that
serves is then trained on everything.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from ml.arrays import Ints
from ml.corpus import Corpus
from ml.manifest import Manifest, Validation
from ml.models.bundle import Bundle, generators_over
from ml.models.generators import Writer
from ml.models.space import Meanings, Space
from ml.networks.reranker import Reranker
from ml.retrieval import Match, Retriever
from ml.training.encoding import EncoderSchool
from ml.training.loop import Trainer
from ml.training.recipe import Recipe, Writing
from ml.training.requests import Fold, Practice, Request
from ml.training.reranking import Example, example_of, ndcg, ndcgs, train_reranker

T = TypeVar("T")
Examiner = Callable[[Match, Ints], Example]


class Course:
    def __init__(self, practice: Practice, trainer: Trainer, recipe: Recipe, meanings: Meanings | None) -> None:
        self._practice, self._trainer, self._recipe = practice, trainer, recipe
        self._meanings = meanings
        self._corpus: Corpus = practice.corpus
        self._retriever = Retriever(self._corpus)
        self._school = EncoderSchool(self._corpus, meanings, trainer, recipe)

    def run(self) -> tuple[Bundle, Manifest]:
        writing = self._recipe.writing
        writer = self._writer(writing) if writing else None
        reranker, validation = self._reranker(writer)
        encoder = self._school.train("final encoder", np.ones(len(self._corpus), bool))
        manifest = Manifest(
            trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
            recipe=self._recipe.name,
            t5=writing.t5 if writing else None,
            seed=self._trainer.seed,
            works=len(self._corpus),
            sample=Manifest.sample_of(self._corpus),
            validation=validation,
        )
        return Bundle(encoder, reranker.compiled(), self._meanings.reader if self._meanings else None, writer), manifest

    def _writer(self, recipe: Writing) -> Writer:
        from ml.networks.writer import T5Writer  # transformers takes seconds to import.
        from ml.training.writing import exercise_of, train_writer

        torch.manual_seed(self._trainer.seed)
        writer = T5Writer(recipe.t5, recipe.layers, recipe.prompt_tokens, recipe.slots)
        fold = self._practice.for_generators(recipe.requests)
        space = self._space("generators' encoder", fold)
        exercises, validation = (
            self._ask(requests, lambda match, team: exercise_of(space, space.enrich(match), team))
            for requests in (fold.requests, fold.validation)
        )
        train_writer(self._trainer, writer, exercises, validation, recipe)
        return writer.compiled()

    def _reranker(self, writer: Writer | None) -> tuple[Reranker, Validation]:
        examples, held = [], []
        for number, fold in enumerate(self._practice.for_reranker(self._recipe.requests), 1):
            example = self._examiner(self._space(f"encoder of fold {number}", fold), writer)
            examples += self._ask(fold.requests, example)
            held += self._ask(fold.validation, partial(self._with_untrained_ndcg, example))
        validation, untrained = zip(*held, strict=True)
        reranker = train_reranker(self._trainer, examples, validation, self._recipe.reranker_epochs)
        scores = ndcgs(reranker, validation)
        gains = scores - np.array(untrained)
        error = float(gains.std()) / len(gains) ** 0.5
        return reranker, Validation(len(scores), float(scores.mean()), float(gains.mean()), error)

    def _space(self, name: str, fold: Fold) -> Space:
        return Space.of(self._corpus, self._school.train(name, fold.known), self._meanings)

    def _examiner(self, space: Space, writer: Writer | None) -> Examiner:
        generators = {"retrieval": self._retriever, **generators_over(space, writer)}

        def example(match: Match, team: Ints) -> Example:
            match = space.enrich(match)
            proposals = {name: generator.propose(match) for name, generator in generators.items()}
            return example_of(match, proposals, space, team)

        return example

    def _with_untrained_ndcg(self, example: Examiner, match: Match, team: Ints) -> tuple[Example, float]:
        untrained = self._retriever.propose(match).probabilities.best(10)
        return example(match, team), ndcg(np.isin(untrained, team), len(team))

    def _ask(self, requests: Sequence[Request], answer: Callable[[Match, Ints], T | None]) -> list[T]:
        """Skips a request that matches nothing, or none of whose members could be found."""

        def ask(request: Request) -> T | None:
            history = self._practice.history(request)
            match, team = self._retriever.match(request.task, history), self._practice.team(request, history)
            return answer(match, team) if len(team) and match.is_found else None

        return [found for found in self._trainer.map(ask, requests, "Practising on past works") if found is not None]
