import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.careers import Careers
from ml.corpus import Corpus
from ml.models.encoder import unit
from ml.models.vectors import Vectors
from ml.retrieval import History


@settings(max_examples=5, deadline=None)
@given(seed=st.integers(0, 100))
def test_eight_bits_keep_a_direction_that_all_works_share(demo_works, tmp_path_factory, seed):
    corpus, random = Corpus.of(demo_works), np.random.default_rng(seed)
    exact = random.standard_normal((len(corpus), 256), np.float32)
    exact[:, 0] = random.uniform(10, 30, len(corpus))
    exact, works = unit(exact), np.arange(len(corpus))
    Vectors.of(exact).save(stem := tmp_path_factory.mktemp("space") / "vectors")
    vectors, history = Vectors.load(stem), History(corpus, works != 0)

    channel, careers = vectors.channel(exact[0], history), Careers(history, np.arange(3))

    np.testing.assert_allclose(vectors[works], exact, atol=0.002)
    np.testing.assert_allclose(channel.scores(works), exact @ exact[0], atol=0.003)
    np.testing.assert_allclose(
        vectors.sums(careers, careers.sizes), careers.total(exact[careers.works].T * careers.sizes).T, atol=0.1
    )
    assert 0 not in channel.leaders
    assert 1 + np.argmax(exact[1:] @ exact[0]) in channel.leaders[:3]
