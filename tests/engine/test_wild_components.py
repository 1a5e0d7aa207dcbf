"""Narrowing a wide table in which a few columns have wild values."""

import numpy as np

from psobp_desktop.engine.committee.reduction import reduce_inputs
from psobp_desktop.engine.committee.search_space import make_search_space


def test_wild_columns_do_not_crowd_out_the_features_that_matter():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(250, 120))
    y = x[:, 0] + x[:, 1] + rng.normal(0, 0.3, 250)
    x[:10, -10:] += 1000 * np.eye(10)
    assert {0, 1} <= set(reduce_inputs(x, y).features.tolist())


def test_a_faulty_reading_of_a_lopsided_column_is_drawn_in_before_the_components():
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(300, 1))
    x = factor + rng.normal(size=(300, 80))
    x[:, 0] = np.exp(x[:, 0])
    x = ((x - x.mean(axis=0)) / x.std(axis=0)).astype(np.float32)
    space = make_search_space(x, factor[:, 0])
    transform, _z = space.transform(np.zeros(space.size))
    faulty = x[:1].copy()
    faulty[0, 0] = 5000
    assert np.abs(transform.apply(faulty) - transform.apply(x[:1]))[0, -1] < 0.5


def test_the_channels_of_a_spectrum_are_not_bent():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=(200, 3)) @ rng.random((3, 80))
    x = ((x - x.mean(axis=0)) / x.std(axis=0)).astype(np.float32)
    assert len(make_search_space(x, x[:, 0]).asinh_candidates) == 0
