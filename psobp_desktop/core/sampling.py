"""Picking and grouping rows by their positions, without chance."""

from collections.abc import Iterator

import numpy as np


def blocks(stop: int, size: int, start: int = 0) -> Iterator[slice]:
    """Slices of at most `size` that cover the range from `start` to `stop`."""
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


def subsample(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows, evenly spread, with the first and the last."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


def are_positions(positions: np.ndarray, count: int) -> bool:
    """Whether an array from a file can pick among `count` things."""
    whole = positions.dtype.kind in "iu" or not positions.size
    return positions.ndim == 1 and whole and bool(((positions >= 0) & (positions < count)).all())


def positions_by_key(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each distinct key, in rising order, with its positions."""
    order = np.argsort(keys, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        if len(members):
            yield int(keys[members[0]]), members


def first_of_equals(keys: np.ndarray) -> np.ndarray:
    """For each key, the position at which it first appears."""
    _keys, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first[which]
