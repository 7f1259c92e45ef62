"""However a network came to its data, it is the one that a single load of that data builds."""

from random import Random

import hypothesis
from hypothesis import HealthCheck, Phase, given
from hypothesis import strategies as st

from convene.records import Author, Profile, Record
from etl.ingest import ingest, load
from etl.network import CATALOGUE_FILE, changing
from graph import works
from server.indexing import Index
from tests.etl.networks import picture, wipe

SOURCES = ["grants", "papers", "staff"]
NAMES = ["Jan Müller", "J. Müller", "Julia Müller", "Wei Wang", "W. Wang", "Ingrid Halvorsen", "Tomasz Wrobel"]
PHRASES = ["ion traps", "Ion-Trap", "laser cooling", "atomic clocks", "optical atomic clocks", "dark matter"]


def author(random):
    return Author(
        name=random.choice(NAMES),
        id=random.choice(["", "", "", "a1", "a2", "a3", "a4", "scopus:1", "scopus:2", "openalex:A1"]),
        orcid=random.choice([""] * 8 + ["0000-0002-1825-0097", "0000-0001-5109-3700"]),
        orgs=random.choice([[], [], ["Univ. of Examplia"], ["University of Examplia"], ["Acme Inc."]]),
    )


def item(random):
    if random.random() < 0.15:
        return Profile(author(random), random.sample(PHRASES, 2), available=random.choice([None, True, False]))
    team = {each.id or each.name: each for each in (author(random) for _ in range(random.randint(1, 4)))}
    return Record(
        id=random.choice(["p", "p", "wos:"]) + str(random.randrange(12)),
        authors=list(team.values()),
        title=random.choice([*PHRASES, *(f"{a} for {b}" for a in PHRASES[:2] for b in PHRASES[3:]), "Foreword"]),
        abstract=". ".join(f"We study cold {phrase}" for phrase in random.choices(PHRASES, k=random.randrange(4))),
        year=random.choice([None, 2019, 2020, 2020, 2020, 2020 + random.randrange(4)]),
        venue=random.choice(["", "Optics Days", "OPTICS DAYS"]),
        doi=random.choice(["", "", "", "10.1/a", "10.1/b"]),
        skills=random.sample(PHRASES, random.choice([0, 0, 0, 2])),
    )


@hypothesis.settings(
    max_examples=10, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(seed=st.integers(0, 2**32))
def test_many_refreshes_equal_one_fresh_load(database, settings, seed):
    random = Random(seed)
    wipe(database)
    index = Index(settings)
    index.shelf.clear()
    held = {source: [] for source in SOURCES}
    for source in random.choices(SOURCES, k=7):
        kept = [each for each in held[source] if random.random() < 0.8]
        held[source] = kept + [item(random) for _ in range(random.choice([0, 1, 2, 8]))]
        if random.random() < 0.2:
            (settings.home / CATALOGUE_FILE).write_bytes(b"damaged")
        with changing(database, settings, index.follow) as workspace:
            load(workspace, held[source], source, snapshot=True, confirmed=True)
    refreshed, followed = picture(database), index.corpus()
    assert dict(zip(followed.ids, followed.digests, strict=True)) == works.digests(database)

    wipe(database)
    for source in random.sample(SOURCES, len(SOURCES)):
        ingest(database, settings, held[source], source)
    assert refreshed == picture(database)
