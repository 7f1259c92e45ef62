"""Trains models on the network, and puts them into service if they are no worse than those there."""

import shutil
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import xxhash
from filelock import FileLock, Timeout

from convene.errors import ConveneError
from convene.settings import Settings
from graph import works
from graph.database import Database
from ml.corpus import Corpus
from ml.manifest import Manifest
from ml.training.recipe import Recipe, recipe_for
from server.library import Library

if TYPE_CHECKING:
    from ml.models.bundle import Bundle
    from ml.training.loop import Trainer
    from ml.training.requests import Practice

RETRAIN_AFTER_CHANGE = 0.1


class Outcome(NamedTuple):
    manifest: Manifest
    is_published: bool
    rival: Manifest | None


def choose_recipe(quick: bool, t5: str = "small") -> Recipe:
    import torch

    return recipe_for(quick, torch.cuda.is_available(), t5)


def train(library: Library, recipe: Recipe, seed: int = 0, force: bool = False) -> Outcome | None:
    """Of several processes, only the first publishes and gets the outcome."""
    from ml.training.loop import Trainer
    from ml.training.requests import Practice

    corpus, checkpoints = library.corpus(), library.settings.home / "checkpoints"
    practice = Practice(corpus, partial(works.by_id, library.database), seed)
    run = xxhash.xxh3_64_hexdigest(corpus.keys.tobytes() + repr((recipe, seed)).encode())
    trainer = Trainer(seed, checkpoints / run)
    if not trainer.processes.is_main_process:
        _learn(library, practice, trainer, recipe)
        return None
    try:
        with FileLock(library.settings.home / "training.lock", timeout=0):
            rival = None if force else library.manifest(corpus)
            for stale in set(checkpoints.glob("*")) - {trainer.checkpoints}:
                shutil.rmtree(stale)
            bundle, manifest = _learn(library, practice, trainer, recipe)
            is_published = force or not manifest.is_worse_than(rival)
            if is_published:
                library.publish(bundle, manifest)
                shutil.rmtree(checkpoints, ignore_errors=True)  # Otherwise kept, to make --force quick.
            return Outcome(manifest, is_published, rival)
    except Timeout as error:
        raise ConveneError("This network is already being trained. Wait for that run, or stop it.") from error


def _learn(library: Library, practice: "Practice", trainer: "Trainer", recipe: Recipe) -> tuple["Bundle", Manifest]:
    from ml.training.course import Course

    meanings = None
    if recipe.writing:
        from ml.networks.pretrained import pretrained_reader
        from server.reading import meanings_of

        with trainer.processes.main_process_first():
            meanings = meanings_of(practice.corpus, pretrained_reader(), library.database, library.settings)
    return Course(practice, trainer, recipe, meanings).run()


def retrain_if_due(database: Database, settings: Settings) -> bool:
    """Retrains models in service, as they were trained, once a tenth of the works have come or gone."""
    library = Library(database, settings)
    if not library.models.current():
        return False
    corpus = library.corpus()
    manifest = library.manifest(corpus)
    if not manifest or _share_changed(manifest, corpus) < RETRAIN_AFTER_CHANGE:
        return False
    outcome = train(library, choose_recipe(not manifest.t5, manifest.t5 or ""), manifest.seed)
    return bool(outcome and outcome.is_published)


def _share_changed(manifest: Manifest, corpus: Corpus) -> float:
    kept = manifest.share_kept(corpus)
    return (1 - kept) + (len(corpus) / manifest.works - kept)
