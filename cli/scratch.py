"""A throwaway network of some works, so that an evaluation can hide the rest from every query and model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cli.answering import open_pipeline
from convene.records import Author, Profile, Record
from convene.settings import Settings
from convene.works import Work
from etl.ingest import ingest
from graph.managed.server import ManagedServer
from server.pipeline import Pipeline


@contextmanager
def scratch_network(settings: Settings, works: Sequence[Work]) -> Iterator[Pipeline]:
    with TemporaryDirectory(prefix="scratch-", dir=settings.home) as home:
        scratch = replace(settings, home=Path(home), neo4j_uri=None)
        try:
            with open_pipeline(scratch) as pipeline:
                ingest(pipeline.database, scratch, map(_item, works))
                pipeline.library.sync()
                yield pipeline
        finally:
            ManagedServer(scratch).stop()


def _item(work: Work) -> Record | Profile:
    people = [Author(id=id) for id in work.members]
    if work.is_profile:
        return Profile(people[0], work.skills, work.abstract)
    return Record(work.id, people, work.title, work.abstract, work.year, work.venue, skills=work.skills)
