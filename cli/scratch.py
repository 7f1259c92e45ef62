"""A throwaway network of some works, so that an evaluation can hide the rest from every query and model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cli.answering import open_pipeline
from convene.records import Author, Profile, Record
from convene.settings import Settings
from convene.works import Work
from etl.ingest import ingest
from graph.managed.scratch import scratch_home
from server.pipeline import Pipeline


@contextmanager
def scratch_network(settings: Settings, works: Sequence[Work]) -> Iterator[Pipeline]:
    with scratch_home(settings) as scratch, open_pipeline(scratch) as pipeline:
        ingest(pipeline.database, scratch, map(_item, works))
        pipeline.library.sync()
        yield pipeline


def _item(work: Work) -> Record | Profile:
    people = [Author(id=id) for id in work.members]
    if work.is_profile:
        return Profile(people[0], work.skills, work.abstract)
    return Record(work.id, people, work.title, work.abstract, work.year, work.venue, skills=work.skills)
