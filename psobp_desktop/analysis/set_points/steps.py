"""Inputs that take only whole numbers, or move in fixed steps."""

import math
from dataclasses import dataclass

import numpy as np

_DECIMALS = 6
_SURE_LEVELS = 6  # a designed experiment has fewer, and the values between its levels can be set too
_ROWS_PER_LEVEL = 10
_MOST_DECIMAL_STEPS = 30  # more steps of 0.1 or 0.01 are only the digits that were written down


@dataclass(frozen=True)
class ValueStep:
    """The values `origin` + a whole number times `size`. A size of 0 allows any value."""

    size: float = 0.0
    origin: float = 0.0

    def nearest(self, value: float) -> float:
        return self._at(round((value - self.origin) / self.size)) if self.size else value

    def within(self, low: float, high: float) -> tuple[float, float]:
        """The lowest and highest allowed value between two ends. They cross if there is none."""
        if not self.size:
            return low, high
        first, last = ((end - self.origin) / self.size for end in (low, high))
        return self._at(math.ceil(first - 1e-9)), self._at(math.floor(last + 1e-9))

    def _at(self, count: int) -> float:
        return round(self.origin + count * self.size, 12)


def find_step(values: np.ndarray) -> ValueStep:
    """The step that a column's values (rows,) keep to. Gaps are NaN."""
    values = values[np.isfinite(values)]
    if not len(values) or np.abs(values).max() > 1e9:
        return ValueStep()
    levels = np.unique(values.round(_DECIMALS))
    if len(levels) < 2 or not np.allclose(values, values.round(_DECIMALS), rtol=1e-12, atol=0):
        return ValueStep()
    ticks = int(np.gcd.reduce(np.rint(np.diff(levels) * 10**_DECIMALS).astype(np.int64)))
    size = ticks / 10**_DECIMALS
    steps = np.ptp(levels) / size
    repeated = len(levels) > 2 and len(values) >= _ROWS_PER_LEVEL * (steps + 1)
    decimal = size < 1 and str(ticks).rstrip("0") == "1"
    if repeated and steps <= _MOST_DECIMAL_STEPS if decimal else repeated or len(levels) >= _SURE_LEVELS:
        return ValueStep(size, float(levels[0]))
    return ValueStep(1.0) if (levels % 1 == 0).all() else ValueStep()
