import numpy as np
import pytest

from convene.errors import InvalidInputError
from ml.corpus import Corpus
from ml.models.encoder import unit
from ml.models.mixture import Wordings
from ml.models.space import Space
from ml.models.vectors import Vectors
from ml.retrieval import Retriever
from ml.training.requests import Practice
from ml.training.reranking import example_of


def practice_on(works):
    return Practice(Corpus.of(works), lambda _: {work.id: work for work in works}, seed=0)


def test_no_request_is_known_to_its_encoder_or_asked_in_two_roles(demo_works):
    practice, roles = practice_on(demo_works), {}
    for learner, folds in enumerate([[practice.for_generators(100)], practice.for_reranker(1000)]):
        for fold in folds:
            for use, requests in enumerate([fold.requests, fold.validation]):
                for request in requests:
                    assert not fold.known[request.work]
                    assert roles.setdefault(request.work, (learner, use)) == (learner, use)
    assert len(set(roles.values())) == 4


def test_features_cannot_tell_who_wrote_a_hidden_work(demo_works):
    encoded = unit(np.random.default_rng(0).standard_normal((len(demo_works), 16), np.float32))
    vectors = Vectors.of(encoded)

    def example(works, request):
        practice = practice_on(works)
        retriever = Retriever(practice.corpus)
        match = retriever.match(request.task, practice.history(request))
        match = match.extended(
            {"encoder": vectors.channel(encoded[request.work], match.history)}, encoded[request.work]
        )
        space = Space(None, vectors, None, Wordings.of(practice.corpus))
        return example_of(match, {"retrieval": retriever.propose(match)}, space, np.zeros(0, int))

    requests = practice_on(demo_works).for_reranker(1000)[0].requests
    for is_future in (True, False):
        request = next(request for request in requests if bool(request.cutoff) == is_future)
        altered = list(demo_works)
        altered[request.work] = altered[request.work]._replace(members=["demo-001", "demo-149"])
        for one, other in zip(example(demo_works, request), example(altered, request), strict=True):
            np.testing.assert_array_equal(one, other)


def test_a_tiny_network_is_refused(demo_works):
    with pytest.raises(InvalidInputError, match="Ingest more"):
        practice_on(demo_works[:20])
