import numpy as np
import pandas as pd
import pytest

from psobp_desktop.core.language import set_language
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.reading import read_table
from psobp_desktop.study.samples import SAMPLES
from tools.iso7730 import predicted_mean_vote
from tools.make_samples import SPLASH_SPEED, WORKBOOKS, coating_weight, in_language, simulate_coating


def test_the_formula_gives_a_weight_worked_by_hand():
    # 75 * 2^-0.7 * (8 * 2^(1/6) / 15) * 0.5^0.75 * 2^0.04 = 40 * 2^-1.24333
    assert coating_weight(60, 8, 60, 2) == pytest.approx(16.896, abs=1e-3)


def test_the_simulation_has_its_noise_gaps_and_splashing():
    _times, _coils, *inputs, weight = simulate_coating()
    excess = weight / coating_weight(*inputs) - 1
    assert 0.03 < np.nanstd(excess[inputs[2] < SPLASH_SPEED]) < 0.036
    assert np.nanmean(excess[inputs[2] > SPLASH_SPEED + 10]) > 0.05
    assert 0 < np.isnan(excess).mean() < 0.02


def test_pmv_agrees_with_the_standards_own_table(real_data):
    table = pd.read_csv(real_data / "tables/iso7730_pmv.csv")
    assert predicted_mean_vote(*table.to_numpy().T[:6]) == pytest.approx(table["pmv"].to_numpy(), abs=0.01)


ROLES = {
    "coating": ["time", "ignore", *["input"] * 4, "target"],
    "comfort": [*["input"] * 6, "target"],
    "air": ["time", *["input"] * 5, "target"],
    "air-forecast": ["time", "input", "input", "target"],
    "function": ["input", "target"],
    "welds": [*["input"] * 5, "target"],
    "column": ["time", *["input"] * 4, "target"],
}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.key)
@pytest.mark.parametrize(("language", "word"), [("en", "simulated"), ("zh", "模拟")])
def test_a_shipped_sample_is_its_simulation_and_opens_with_the_right_roles(sample, language, word):
    set_language(language)
    table = read_table(sample.path)
    roles = sample.set_up(table, Recipe(roles={})).roles
    assert word in table.sheets[0] and word in str(sample.title)
    assert [roles[name] for name in table.names] == ROLES[sample.key]
    assert roles == suggest_roles(table)
    for column, expected in zip(table.columns, WORKBOOKS[sample.key][0](), strict=True):
        np.testing.assert_array_equal(column.values, in_language(expected, language))
