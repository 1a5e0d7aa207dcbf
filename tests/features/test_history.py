"""Lags, averaging and joining, on tables small enough to check by eye."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from psobp_desktop.core.errors import UserError
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.derivation_fitting import fit_derivation
from psobp_desktop.features.steps import Steps, parse_lags
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.reading.assembly.appending import appended
from psobp_desktop.reading.assembly.joining import joined
from tests.tables import minutes, table_of

GAP = np.nan
ROLES = {"t": Role.TIME, "g": Role.GROUP, "x": Role.INPUT, "y": Role.TARGET}


def derived(columns, skipped=None, **steps):
    table = table_of(columns)
    roles = {name: ROLES[name] for name in columns}
    return {
        c.name: c.values for c in fit_derivation(table, roles, Steps(**steps)).apply(table, skipped).inputs
    }


def test_a_lag_stops_at_a_break_in_time():
    inputs = derived({"t": minutes([0, 1, 2, 9, 10, 11]), "x": [1, 2, 3, 4, 5, 6]}, lags={"x": (0, 2)})
    assert_array_equal(inputs["x"], [1, 2, 3, 4, 5, 6])
    assert_array_equal(inputs["x[t-2]"], [GAP, GAP, 1, GAP, GAP, 4])


def test_a_lag_looks_back_in_time_when_the_newest_row_is_first():
    assert_array_equal(
        derived({"t": minutes([3, 2, 1, 0]), "x": [4, 3, 2, 1]}, horizon=1)["x[t-1]"], [3, 2, 1, GAP]
    )


@pytest.mark.parametrize("time_column", [{}, {"t": minutes([0, 0, 1, 1, 2, 2])}])
def test_a_lag_stays_in_its_group(time_column):
    inputs = derived(time_column | {"g": list("ababab"), "x": [1, 10, 2, 20, 3, 30]}, lags={"x": (1,)})
    assert_array_equal(inputs["x[t-1]"], [GAP, GAP, 1, 10, 2, 20])


def test_an_excluded_row_is_no_history():
    inputs = derived({"x": [1, 99, 3, 4]}, np.array([0, 1, 0, 0], dtype=bool), lags={"x": (1,)})
    assert_array_equal(inputs["x[t-1]"], [GAP, GAP, GAP, 3])


def test_unclear_or_leaking_lags_are_refused():
    with pytest.raises(UserError, match="share a time"):
        derived({"t": minutes([0, 0, 1, 1]), "x": [1, 2, 3, 4]}, horizon=1)
    with pytest.raises(UserError, match="the answer itself"):
        derived({"y": [1, 2, 3]}, lags={"y": (0, 1)})


def test_a_delayed_window_worked_by_hand():
    inputs = derived({"t": minutes(range(7)), "x": [1, 2, 6, GAP, 10, 0, 0]}, window=180, delay=120)
    assert_array_equal(inputs["x[mean]"], [GAP, GAP, GAP, GAP, 3, 4, 8])


def test_lab_results_land_on_the_last_reading_before_them():
    process = table_of({"t": minutes([0, 10, 20, 30]), "x": [1, 2, 3, 4]})
    lab = table_of({"when": minutes([-50, 10, 19, 35, 500]), "x": [1, 5, 7, 9, 1]})
    table = joined(process, lab)
    assert_array_equal(table["x (lab)"].values, [GAP, 6, GAP, 9])
    assert "4 of 5" in str(table.notices[0])  # the first still holds on the first row
    assert "open it first" in str(joined(table_of({"t": minutes([0, 100, 200])}), process).notices[1])


def test_appending_matches_names_and_tells_the_differences():
    table = appended(table_of({"a": [1], "b": ["u"], "c": [3]}), table_of({"B": ["v"], "a": [2], "d": [0]}))
    assert (table["a"].values.tolist(), table["b"].values.tolist()) == ([1, 2], ["u", "v"])
    assert "lacks c" in str(table.notices[1]) and "has d" in str(table.notices[2])


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (["2023-12-01", "2024-01-01", "2024-02-01"], "2024-03-01"),
        (["2023-12-31", "2024-01-31", "2024-02-29"], "2024-03-31"),
        (["2023-01-01", "2024-01-01"], "2025-01-01"),
    ],
)
def test_months_and_years_keep_to_the_calendar(times, following):
    table = table_of({"t": np.array(times, dtype="M8[D]"), "x": range(len(times))})
    derivation = fit_derivation(table, {"t": Role.TIME, "x": Role.INPUT}, Steps(horizon=1))
    assert derivation.with_future(table)["t"].values[-1] == np.datetime64(following)


def test_lags_and_durations_as_typed():
    assert parse_lags("１0， 1-3") == (1, 2, 3, 10)
    assert [parse_duration(typed) for typed in ("90s", "30", "1.5 h", "2小时")] == [90, 1800, 5400, 7200]
    assert [parse_duration(typed) for typed in ("5m", "30 mins", "2 Hours")] == [300, 1800, 7200]
    for typed in ("-1", "1.5", "3-1", "0-9999"):
        with pytest.raises(UserError):
            parse_lags(typed)
