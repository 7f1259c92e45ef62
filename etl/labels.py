"""Stores the areas of expertise that a language model gave to papers."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from convene.settings import Settings
from etl.network import changing
from etl.network.model import Labels
from graph.database import Database
from graph.unlabelled import Unlabelled, papers_to_label

__all__ = ["Unlabelled", "papers_to_label", "store_labels"]


def store_labels(database: Database, settings: Settings, areas: Mapping[str, Sequence[str]], model: str) -> None:
    """They follow a paper's stated skills and replace its key phrases, until its text changes.

    A paper without areas keeps its key phrases, and counts as labelled by that model.
    """
    with changing(database, settings) as workspace:
        workspace.open(areas)
        entries = workspace.after.entries
        for id, group in entries.items():
            entries[id] = [replace(entry, labels=Labels(model, list(areas[id]))) for entry in group]
