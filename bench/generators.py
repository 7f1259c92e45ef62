"""The papers' generators as they are usually run: transformers, float32, and one vocabulary of words and experts.

Convene's decoders have no row for each expert, so the stock model cannot load them. It has the pretrained weights
from which they start and new rows for the experts, which take the same time to run as trained ones.
"""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

from bench.timing import milliseconds
from convene.settings import Settings
from graph import works
from graph.database import connect
from ml.generator import Task
from ml.models.briefing import prompt_of
from ml.networks.writer import T5Writer
from ml.ranker import Ranker
from ml.retrieval import Match
from ml.training.loop import Trainer
from ml.training.recipe import recipe_for
from ml.training.writing import BATCH, MEMBERS_A_STEP, exercise_of, train_writer
from server.library import Library

RECIPE = recipe_for(quick=False, has_gpu=False).writing
BEAMS, PAST_TEAMS, TEAM_SIZE = 5, 5, 4
WHOLE_PROMPT = 512
EXAMPLES = 4 * BATCH


class Stock:
    """Either cut to the layers and the prompt that Convene's `cpu` recipe keeps, or whole."""

    def __init__(self, ranker: Ranker, is_whole: bool) -> None:
        self._members = ranker.corpus.members
        depth = {} if is_whole else {"num_layers": RECIPE.layers, "num_decoder_layers": RECIPE.layers}
        self.model = T5ForConditionalGeneration.from_pretrained(RECIPE.t5, **depth)
        self._words = self.model.config.vocab_size
        self.model.resize_token_embeddings(self._words + len(self._members.labels), mean_resizing=False)
        options = {
            "padding": True,
            "truncation": True,
            "max_length": WHOLE_PROMPT if is_whole else RECIPE.prompt_tokens,
        }
        self.coded = partial(AutoTokenizer.from_pretrained(RECIPE.t5), return_tensors="pt", **options)

    def tokens_of(self, teams: Sequence[int], size: int) -> torch.Tensor:
        return (
            torch.tensor(np.array([np.resize(self._members.in_row(work), size) for work in teams], int)) + self._words
        )

    def answer(self, match: Match) -> None:
        """PTF, then RAG. Finding the past teams is left out of its time."""
        prompt = self.coded([prompt_of(match)]).input_ids
        past = self.tokens_of(match.nearest[:PAST_TEAMS], TEAM_SIZE)
        for ids in (prompt, torch.cat([prompt.expand(len(past), -1), past], dim=1)):
            self.model.generate(ids, num_beams=BEAMS, min_new_tokens=TEAM_SIZE, max_new_tokens=TEAM_SIZE + 1)


def stock_answers(settings: Settings, tasks: Sequence[str], is_whole: bool) -> list[float]:
    """The milliseconds for each task but the first, which warms it up."""
    with connect(settings) as database:
        ranker = Library(database, settings).ranker()
    stock = Stock(ranker, is_whole)
    return milliseconds(stock.answer, [ranker.retriever.match(Task(task)) for task in tasks])[1:]


def training_rates(settings: Settings) -> tuple[float, float]:
    """Examples a second: Convene's, which trains RAG on each as well and includes preparing it, and stock PTF's."""
    with connect(settings) as database:
        ranker = Library(database, settings).ranker()
        rows = np.flatnonzero(ranker.corpus.words.columns.sum(axis=1) > 40)[-EXAMPLES:]
        found = works.by_id(database, ids := [ranker.corpus.ids[row] for row in rows])
    tasks = [Task(found[id].text) for id in ids]
    writer, stock = T5Writer(RECIPE.t5, RECIPE.layers, RECIPE.prompt_tokens, RECIPE.slots), Stock(ranker, False)
    prompts = [prompt_of(ranker.match(task)) for task in tasks]

    def ours(folder: str) -> None:
        teams = map(ranker.corpus.members.in_row, rows)
        exercises = [
            exercise_of(ranker.models.space, ranker.match(task), team) for task, team in zip(tasks, teams, strict=True)
        ]
        assert all(exercises)
        train_writer(Trainer(0, Path(folder)), writer, exercises, exercises[:1], RECIPE)

    def theirs(optimizer: torch.optim.Optimizer) -> None:
        stock.model.train()
        for batch in [*np.split(np.arange(EXAMPLES), EXAMPLES // BATCH)] * RECIPE.epochs:
            optimizer.zero_grad()
            labels = stock.tokens_of(rows[batch], MEMBERS_A_STEP)
            stock.model(**stock.coded([prompts[number] for number in batch]), labels=labels).loss.backward()
            optimizer.step()

    with tempfile.TemporaryDirectory() as folder:
        (own,) = milliseconds(ours, [folder])
    (other,) = milliseconds(theirs, [torch.optim.AdamW(stock.model.parameters(), 1e-4, fused=True)])
    return 1000 * EXAMPLES * RECIPE.epochs / own, 1000 * EXAMPLES * RECIPE.epochs / other
