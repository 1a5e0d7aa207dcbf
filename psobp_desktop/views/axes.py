"""Round bounds and ticks for the axes of every chart: in the window, on paper and in workbooks."""

import math
from dataclasses import dataclass

import numpy as np

DAY_ZERO = np.datetime64("1899-12-30", "s")
SECOND, MINUTE = 1 / 86400, 1 / 1440  # in days

_DAY_STEPS = (SECOND, 10 * SECOND, *(count * MINUTE for count in (1, 5, 15, 30, 60, 120, 240, 360, 720)), 1)
_SECOND_STEPS = (
    *(count * unit for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(hours * 3600 for hours in (1, 2, 3, 4, 6, 12)),
    *(days * 86400 for days in (1, 2, 3, 5, 7, 10, 14, 21)),
)
_MONTH = 365.2425 / 12 * 86400  # seconds
_MARGIN, _MOST_WASTE = 0.03, 0.08  # at one end of an axis, as shares of the values' range


@dataclass(frozen=True)
class AxisBounds:
    """The ends of an axis and the distance between its ticks, which on a log axis is a factor."""

    low: float
    high: float
    step: float

    @property
    def ticks(self) -> list[float]:
        """The ticks of a linear axis, from its low end."""
        count = math.floor((self.high - self.low) / self.step + 1e-3)
        return [self.low + number * self.step for number in range(count + 1)]


def serial_days(values: np.ndarray) -> np.ndarray:
    """Times as days since `DAY_ZERO`, as Excel counts them. NaT becomes NaN, and numbers stay as they are."""
    return (values - DAY_ZERO) / np.timedelta64(1, "D") if values.dtype.kind == "M" else values


def linear_bounds(values: np.ndarray) -> AxisBounds:
    low, high = _ends(values)
    return _widened(low, high, _round_step((high - low) / 8))


def log_bounds(values: np.ndarray) -> AxisBounds:
    low, high = _ends(np.log10(values[values > 0]))
    return AxisBounds(10.0 ** math.floor(low), 10.0 ** math.ceil(high), 10)


def snug_ends(values: np.ndarray) -> tuple[float, float]:
    """The ends of a linear axis that need not end at a tick: round ones, unless they waste room."""
    (low, high), bounds = _ends(values), linear_bounds(values)
    span = high - low
    return (
        bounds.low if low - bounds.low <= _MOST_WASTE * span else low - _MARGIN * span,
        bounds.high if bounds.high - high <= _MOST_WASTE * span else high + _MARGIN * span,
    )


def snug_log_ends(values: np.ndarray) -> tuple[float, float]:
    """The ends of a log axis that need not hold whole decades."""
    low, high = (10.0**end for end in _ends(np.log10(values[values > 0])))
    if high < 3 * low:
        return snug_ends(np.array([low, high]))
    decades = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 2)
    ends = [digit * 10.0**decade for decade in decades for digit in (1, 2, 5)]
    return max(end for end in ends if end <= low), min(end for end in ends if end >= high)


def date_bounds(days: np.ndarray) -> AxisBounds:
    low, high = _ends(days)
    least = (high - low) / 6
    if least > 1:
        return AxisBounds(math.floor(low), math.ceil(high), math.ceil(least))
    return _widened(low, high, next(step for step in _DAY_STEPS if step >= least))


def linear_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high`: at least two, and seldom more than `most`."""
    if not 1e-12 * abs(high) < high - low < math.inf:
        return [low]
    step = _round_step((high - low) / max(most, 1))
    ticks = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return ticks if len(ticks) > 1 else linear_ticks(low, high, most + 1)


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high` that lie about evenly on a log axis; seldom more than `most`."""
    first, last = math.log10(low), math.log10(high)
    span = last - first  # in decades
    if span < 0.7:
        return linear_ticks(low, high, most)
    digits = (1, 2, 5) if 3 * span <= most else (1, 3) if 2 * span <= most else (1,)
    decades = range(math.floor(first), math.floor(last) + 1, math.ceil(span / most))
    ticks = (digit * 10.0**decade for decade in decades for digit in digits)
    return [tick for tick in ticks if low <= tick <= high]


def time_ticks(low: float, high: float, most: float) -> tuple[float, list[float]]:
    """The step, and about `most` or fewer round times from `low` to `high`, in seconds since 1970."""
    least = (high - low) / most
    if step := next((own for own in _SECOND_STEPS if own >= least), None):
        return step, [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    # A month's label is a quarter shorter than a day's.
    months = next((own for own in (1, 2, 3, 4, 6, 12) if own * _MONTH >= 0.75 * least), None)
    months = months or 12 * round(_round_step(least / _MONTH / 12))
    counts = np.arange(math.floor(low / _MONTH / months), math.ceil(high / _MONTH / months) + 1) * months
    ticks = counts.astype("datetime64[M]").astype("datetime64[s]").astype(float)
    return months * _MONTH, ticks[(low <= ticks) & (ticks <= high)].tolist()


def tick_text(value: float) -> str:
    return f"{value:z.12g}"


def _ends(values: np.ndarray) -> tuple[float, float]:
    """The least and greatest finite values, moved apart if they are the same."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    if high - low > 1e-12 * abs(high):
        return low, high
    margin = min(abs(high) / 10, max(1.0, abs(high) * 1e-6)) or 1.0
    return low - margin, high + margin


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)


def _widened(low: float, high: float, step: float) -> AxisBounds:
    return AxisBounds(math.floor(low / step) * step, math.ceil(high / step) * step, step)
