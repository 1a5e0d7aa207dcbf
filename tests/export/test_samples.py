import numpy as np
import pytest

from psobp_desktop.dataset.roles import suggest_roles
from psobp_desktop.language import set_language
from psobp_desktop.modelling.samples import SAMPLES
from psobp_desktop.reading import read_table
from tools.make_samples import SPLASH_SPEED, coating_weight, simulate_coating


def test_the_formula_gives_a_weight_worked_by_hand():
    # 75 * 2^-0.7 * (8 * 2^(1/6) / 15) * 0.5^0.75 * 2^0.04 = 40 * 2^-1.24333
    assert coating_weight(60, 8, 60, 2) == pytest.approx(16.896, abs=1e-3)


def test_the_simulation_has_its_noise_gaps_and_splashing():
    _times, _coils, *inputs, weight = simulate_coating()
    excess = weight / coating_weight(*inputs) - 1
    assert 0.03 < np.nanstd(excess[inputs[2] < SPLASH_SPEED]) < 0.036
    assert np.nanmean(excess[inputs[2] > SPLASH_SPEED + 10]) > 0.05
    assert 0 < np.isnan(excess).mean() < 0.02


@pytest.mark.parametrize(("language", "word"), [("en", "simulated"), ("zh", "模拟")])
def test_the_shipped_sample_is_the_simulation_and_opens_with_the_right_roles(language, word):
    set_language(language)
    table = read_table(SAMPLES[0].path)
    roles = suggest_roles(table)
    assert len(table) == 2991
    assert word in table.sheets[0]
    assert [roles[name] for name in table.names] == ["time", "ignore", *["input"] * 4, "target"]
    for column, expected in zip(table.columns, simulate_coating(), strict=True):
        np.testing.assert_array_equal(column.values, expected)
