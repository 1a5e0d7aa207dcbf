"""Steps that keep a calendar: working days, shifts, months, and rows on another step."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.times import moments
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.derivation_fitting import fit_derivation
from psobp_desktop.features.steps import Steps
from tests.tables import table_of

HOURS = pd.date_range("2024-01-01", periods=24 * 7 * 6, freq="h")
DAYS = pd.date_range("2024-01-01", periods=70)
SERIES = {
    "working days": pd.bdate_range("2024-01-03", periods=60),
    "six days": DAYS[DAYS.day_of_week < 6],
    "Sunday to Thursday": DAYS[~DAYS.day_of_week.isin([4, 5])] + pd.Timedelta("12h"),
    "hours on working days": HOURS[HOURS.day_of_week < 5],
    "Monday 06:00 to Saturday 06:00": HOURS[HOURS.day_of_week < 5] + pd.Timedelta("6.5h"),
    "day shift": HOURS[(HOURS.day_of_week < 5) & (HOURS.hour >= 8) & (HOURS.hour < 17)],
    "months": pd.date_range("2020", periods=60, freq="MS"),
    "month ends": pd.date_range("2020", periods=60, freq="ME"),
    "mid-month": pd.date_range("2020", periods=60, freq="MS") + pd.Timedelta(days=27),
    "quarters": pd.date_range("2000", periods=60, freq="QS"),
    "years": pd.date_range("1960", periods=60, freq="YS"),
    "four weeks": pd.date_range("2020", periods=60, freq="28D"),
}


def log(times):
    return table_of({"t": np.array(times, "M8[ms]"), "x": np.arange(float(len(times)))})


def fitted(times, **steps):
    return fit_derivation(
        log(times), {"t": Role.TIME, "x": Role.INPUT}, Steps(**steps or {"lags": {"x": (1,)}})
    )


def lacking(derivation, times):
    return np.flatnonzero(derivation.apply(derivation.with_future(log(times))).lacks_history).tolist()


@pytest.mark.parametrize("times", SERIES.values(), ids=SERIES)
def test_steps_are_unbroken_and_the_future_keeps_the_calendar(times):
    derivation = fitted(times, horizon=7)
    assert lacking(derivation, times) == list(range(7))
    assert_array_equal(derivation.with_future(log(times[:-7]))["t"].values, times.values)
    calendar, seconds = derivation.calendar, moments(log(times)["t"])
    assert_allclose(calendar.moments(calendar.numbers(seconds)), seconds, rtol=0, atol=0.01)
    assert lacking(fitted(times), times.delete(20)) == [0, 20]


def test_a_saturday_worked_once_breaks_nothing():
    times = pd.bdate_range("2024-01-01", periods=40).union(pd.to_datetime(["2024-01-20", "2024-02-24"]))
    assert lacking(fitted(times), times) == [0]
    assert fitted(times, horizon=1).with_future(log(times))["t"].values[-1] == np.datetime64("2024-02-26")


def test_samples_at_any_hour_of_a_working_day():
    minutes = np.random.default_rng(0).integers(8 * 60, 15 * 60, 60)
    times = pd.bdate_range("2024-01-01", periods=60) + pd.to_timedelta(minutes, "min")
    assert lacking(fitted(times), times) == [0]


def test_chance_gaps_and_the_nights_of_a_fast_log_stay_breaks():
    assert not fitted(HOURS[:400][np.random.default_rng(0).random(400) < 0.75]).calendar.pauses
    fast = pd.date_range("2024-01-01", "2024-01-29", freq="5min")
    assert not fitted(fast[(fast.hour >= 8) & (fast.hour < 17)]).calendar.pauses


def test_the_last_value_two_working_days_before_monday_is_thursdays():
    table = log(times := pd.bdate_range("2024-01-01", periods=30))
    timeline = fitted(times).timeline(table, np.zeros(30, bool))
    assert timeline.newest_before(np.ones(30, bool), 2).tolist() == [-1, -1, *range(28)]


@pytest.mark.parametrize("steps", [{"lags": {"x": (1,)}}, {"window": 4 * 3600.0}])
@pytest.mark.parametrize("step", ["10min", "40min", "50min", "80min", "2h"])
def test_another_step_is_refused(steps, step):
    with pytest.raises(UserError, match="steps of 60 min"):
        lacking(fitted(HOURS, **steps), pd.date_range("2025", periods=5, freq=step))


def test_rows_on_another_step_among_good_ones_are_flagged():
    times = HOURS[:9].append(pd.date_range(HOURS[9], periods=3, freq="40min"))
    assert lacking(fitted(HOURS), times) == [0, 10, 11]


def test_every_day_is_refused_by_a_model_of_working_days():
    with pytest.raises(UserError, match="weekends"):
        lacking(fitted(SERIES["working days"]), DAYS)
