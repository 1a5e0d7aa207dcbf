"""The cycles of a series: those that its calendar suggests, and one that its own values show."""

import numpy as np

from psobp_desktop.core.calendar import WEEK, Calendar
from psobp_desktop.core.statistics import autocorrelations
from psobp_desktop.core.times import DAY

LONGEST_SEASON = 2016  # steps: a week of five-minute rows
YEAR = 365.2425 * DAY

_FEWEST_CYCLES = 2.5
_FEWEST_OWN_CYCLES = 4  # fewer are often the chance swings of a wandering series
_CLEAR_RISE = 0.25  # of the autocorrelation, from a trough to the peak after it


def calendar_seasons(calendar: Calendar, length: int) -> list[int]:
    """The steps in a day and a week, or in a year of longer steps, as far as `length` steps repeat them."""
    if calendar.months:
        found = [12 / calendar.months]
    elif calendar.pauses:
        week = calendar.moments(
            np.arange(round(np.ptp(calendar.numbers(calendar.origin + np.array([0, WEEK])))))
        )
        days = max(1, round(len(week) / np.count_nonzero(week < week[0] + DAY - calendar.step / 2)))
        found = [len(week) / days, len(week)]
    elif calendar.step > 1.5 * DAY:
        found = [round(YEAR / calendar.step)]
    else:
        found = [period / calendar.step for period in (DAY, WEEK) if calendar.step]
    whole = {round(steps) for steps in found if abs(steps - round(steps)) < 0.02 * steps}
    return sorted(steps for steps in whole if 2 <= steps <= min(LONGEST_SEASON, length / _FEWEST_CYCLES))


def own_season(stretches: list[np.ndarray], expected: list[int]) -> int | None:
    """The lag at which the series' autocorrelation peaks clearly, unless an `expected` season explains it."""
    longest = min(LONGEST_SEASON, max(map(len, stretches)) // _FEWEST_OWN_CYCLES)
    found = [_autocorrelation(values, longest + 2) for values in stretches if len(values) > longest + 1]
    if longest < 2 or not found:
        return None
    correlations = np.mean(found, axis=0)
    rises = correlations - np.minimum.accumulate(correlations)
    inner = correlations[1:-1]
    peaks = 1 + np.flatnonzero((inner > correlations[:-2]) & (inner >= correlations[2:]) & (inner > 0))
    if not len(peaks) or rises[peaks].max() < max(_CLEAR_RISE, 4 / np.sqrt(sum(map(len, stretches)))):
        return None
    peaks = peaks[rises[peaks] >= 0.8 * rises[peaks].max()]
    # The multiples of a season peak about as high as it does.
    season = int(max(peaks[peaks < 1.5 * peaks[0]], key=lambda lag: correlations[lag]))
    explained = any(season % steps == 0 or abs(season / steps - 1) < 0.1 for steps in expected)
    return None if explained else season


def _autocorrelation(values: np.ndarray, lags: int) -> np.ndarray:
    """The autocorrelation of the departures from a straight line, (lags,). A gap counts as none."""
    places, departures = np.flatnonzero(~np.isnan(values)), np.zeros(len(values))
    if len(places) > 2:
        departures[places] = values[places] - np.polynomial.Polynomial.fit(places, values[places], 1)(places)
    return autocorrelations(departures, lags)
