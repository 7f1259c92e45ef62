import pytest

from convene.works import Work
from etl.demo import records


@pytest.fixture(scope="session")
def demo_works():
    return [
        Work(
            one.id, "", one.title, one.abstract, one.year, one.venue, [author.id for author in one.authors], one.skills
        )
        for one in records()
    ]
