import numpy as np
import pytest

from psobp_desktop.features.columns.mixtures import Mixture, find_mixtures, with_totals


def found(*blocks):
    return [(mixture.parts, mixture.total) for mixture in find_mixtures(np.column_stack(blocks))]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rows", [25, 400])
def test_rounded_mixtures_are_found_among_other_columns(seed, rows):
    rng = np.random.default_rng(seed)
    percent = (rng.dirichlet([8, 4, 2, 1], rows) * 100).round(1)
    others = rng.uniform(0, 1, (rows, 3)) * [1000, 30, 0.01]
    fractions = rng.dirichlet([2, 2, 2], rows).round(3)
    grams = rng.uniform(100, 200, rows).round()
    assert found(percent, others, fractions, grams, 2350 - grams) == [
        ((0, 1, 2, 3), 100),
        ((7, 8, 9), 1),
        ((10, 11), 2350),
    ]


@pytest.mark.parametrize("seed", range(10))
def test_gaps_slips_and_a_trace_part_do_not_hide_it(seed):
    rng = np.random.default_rng(seed)
    parts = (rng.dirichlet([30, 20, 10, 0.5], 80) * 100).round(2)
    parts[3, 0] *= 10
    parts[9, 1] += 9
    parts[20:24, 2] = np.nan
    assert found(parts, rng.uniform(0, 5, 80)) == [((0, 1, 2, 3), 100)]


@pytest.mark.parametrize("rows", [6, 12, 300])
def test_other_columns_are_no_mixture(rows):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 1, (rows, 5))
        opposed = 3 - 2 * x[:, 0]  # a line, but no total
        assert not found(x, opposed, 1000 + x[:, 1], np.full(rows, 7.0))
        assert not found(rng.dirichlet([2] * 4, rows + 10)[:, :3])  # the rest is not in the table


def test_a_part_that_few_recipes_use_belongs_to_it():
    rng = np.random.default_rng(0)
    parts = rng.dirichlet([2] * 6, 300) * (rng.uniform(size=(300, 6)) < [1, 1, 1, 0.3, 0.03, 0.01])
    parts = (100 * parts / parts.sum(axis=1, keepdims=True)).round(2)
    assert found(parts, rng.uniform(size=300) < 0.02) == [((0, 1, 2, 3, 4, 5), 100)]


def test_sensors_that_follow_a_few_causes_are_no_mixture():
    rng = np.random.default_rng(0)
    assert not found(
        20 + rng.normal(size=(300, 3)) @ rng.normal(size=(3, 60)) + rng.normal(0, 0.05, (300, 60))
    )


def test_the_other_parts_give_way_in_proportion_and_within_their_ranges():
    mixture, rows = (
        [Mixture((0, 1, 2), 100, 0.1)],
        np.array([[40, 30, 10, 5], [20, 0, 0, 5], [95, 30, 10, 5.0]]),
    )
    ranges = np.array([[0, 0, 0, 0], [100, 100, 100, 9.0]])
    expected = [[40, 45, 15, 5], [20, 40, 40, 5], [95, 3.75, 1.25, 5]]
    assert with_totals(rows, mixture, ranges, [0]) == pytest.approx(np.array(expected))
    ranges[1, 1] = 35
    assert with_totals(rows, mixture, ranges, [0])[0] == pytest.approx([40, 35, 25, 5])
