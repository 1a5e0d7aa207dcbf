import numpy as np
import pytest
from scipy import stats

from psobp_desktop.evaluation.screening import screen
from psobp_desktop.features.columns.correlation import correlate
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.features.time_order.delays import find_delays
from tests.tables import kiln, minutes, recipe_for, table_of, wandering


def selected(columns):
    table = table_of(columns)
    return recipe_for(table).select(table)


def test_correlations_match_scipy_on_the_rows_outside_the_test():
    columns = {"noise": np.random.default_rng(1).normal(1e6, 1, 200)} | kiln()
    columns["feed"][::7] = np.nan
    selection = selected(columns)
    found, rows = correlate(selection), (selection.parts != Part.TEST) & ~np.isnan(columns["feed"])
    for other in ("strength", "noise"):
        expected = stats.pearsonr(columns["feed"][rows], columns[other][rows])
        place = found.names.index("feed"), found.names.index(other)
        assert (found.r[place], found.p[place]) == pytest.approx((expected.statistic, expected.pvalue))
    assert "noise" in found.insignificant_columns() and "feed" not in found.insignificant_columns()


def test_clean_data_raises_no_alarm():
    night_and_day = np.maximum(0, np.sin(np.arange(2000) / 20))
    skewed = np.random.default_rng(0).exponential(size=2000)
    assert (
        screen(selected({"t": minutes(range(2000)), "sun": night_and_day, "dust": skewed} | kiln(2000))) == []
    )


def test_outliers_and_stuck_sensors_are_named():
    columns = {"t": minutes(range(400))} | kiln(400)
    columns["heat"][5], columns["feed"][100:140] = 9000, 1.0
    words = " ".join(map(str, screen(selected(columns))))
    assert "heat (1)" in words and "feed (40)" in words


@pytest.mark.parametrize(("seed", "every"), [(0, 1), (1, 1), (2, 10)])
def test_dead_times_are_found_and_none_is_invented(seed, every):
    a, b, c, idle = (wandering(3000, 10 * seed + n) for n in range(4))
    y = np.roll(a, 7) - 0.1 * np.roll(b, 23) ** 2 + 0.5 * c + wandering(3000, 99, memory=0)
    y[np.arange(3000) % every > 0] = np.nan
    table = table_of({"a": a, "b": b, "c": c, "idle": idle, "y": y})
    selection = recipe_for(table).for_finding_delays().select(table)
    assert find_delays(table, selection, np.zeros(3000, dtype=bool)) == {"a": 7, "b": 23, "c": 0, "idle": 0}
