"""Picking rows without chance."""

from collections.abc import Iterator

import numpy as np


def blocks(stop: int, size: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


def far_out(values: np.ndarray) -> np.ndarray:
    """Which values lie beyond the middle 90% by three times its width, as a mere long tail seldom does."""
    low, high = (
        np.quantile(evenly(values, 20_000), [0.05, 0.95], method="nearest") if len(values) >= 20 else (0, 0)
    )
    reach = 3 * (high - low) or np.inf
    return (values < low - reach) | (values > high + reach)
