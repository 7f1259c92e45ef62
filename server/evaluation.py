"""Asks held-out tasks of the pipeline and of the baselines, in a network that holds only their history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from convene.errors import InvalidInputError
from convene.progress import track
from convene.v1 import convene_pb2 as pb
from graph import works
from ml.evaluation.baselines import REFERENCE, System, simple_baselines
from ml.evaluation.metrics import Answer, Judge, Result, estimates
from ml.evaluation.networks import NeuralBaselines
from ml.evaluation.splits import Split, task_of
from ml.generator import Task
from ml.training.loop import Trainer
from ml.training.recipe import Recipe
from server.pipeline import Pipeline
from server.training import train


@dataclass
class _Tally:
    """One system on one input, over all splits."""

    scores: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    concentrations: list[float] = field(default_factory=list)


@dataclass
class Evaluation:
    recipe: Recipe
    inputs: Sequence[str]
    spreads: Sequence[float]
    k: int
    seed: int
    _tallies: defaultdict[tuple[str, str], _Tally] = field(default_factory=lambda: defaultdict(_Tally))

    def add(self, split: Split, pipeline: Pipeline) -> None:
        """`pipeline` serves a network of the split's history alone."""
        library, judge = pipeline.library, Judge(split.history, self.k)
        train(library, self.recipe, self.seed, force=True)
        corpus = library.corpus()
        history = works.by_id(library.database, corpus.ids)
        for form in self.inputs:
            tests = [work for work in split.tests if task_of(work, form).wording]
            if len(tests) < 2:
                raise InvalidInputError(f"The held-out works have no {form} to ask with. Choose another --input.")
            trainer = Trainer(self.seed, library.settings.home / "baselines" / form)
            neural = NeuralBaselines(corpus, [task_of(history[id], form) for id in corpus.ids], trainer)
            for name, system in (simple_baselines(corpus, self.seed) | neural.systems() | self._ours(pipeline)).items():
                answers = [system(task_of(work, form)) for work in track(tests, f"Asking {name} ({form})")]
                tally = self._tallies[form, name]
                tally.concentrations.append(judge.concentration(answers))
                for metric, values in judge.scores(tests, answers).items():
                    tally.scores[metric] += values

    def _ours(self, pipeline: Pipeline) -> dict[str, System]:
        def ask(task: Task, generator: str = "", spread: float = 0) -> Answer:
            request = pb.FormTeamRequest(
                task=task.text, skills=task.skills, teams=1, generator=generator, spread=spread
            )
            answer = pipeline.shortlist(request, self.k)
            return Answer(list(answer.experts), answer.team)

        return {
            **{name: partial(ask, generator=name) for name in pipeline.library.ranker().generators},
            "pipeline": ask,
            **{f"pipeline, spread {spread:g}": partial(ask, spread=spread) for spread in self.spreads},
        }

    def results(self) -> list[Result]:
        return [
            Result(
                form,
                system,
                len(tally.scores["team F1"]),
                estimates(tally.scores, self._tallies[form, REFERENCE].scores),
                float(np.mean(tally.concentrations)),
            )
            for (form, system), tally in self._tallies.items()
        ]
