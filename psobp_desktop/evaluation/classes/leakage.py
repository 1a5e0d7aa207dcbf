"""Inputs that give a class away, such as the strength from which "pass" was read."""

import numpy as np

from psobp_desktop.core.table import Column, Kind, value_codes

_FEWEST_ROWS = 20  # outside the commonest class; fewer may be told apart by chance
_ROWS_A_LEVEL = 3
_SLIPS = 0.05  # of the smaller side: what people enter by hand has some


def gives_classes_away(column: Column, classes: np.ndarray, rows: np.ndarray) -> bool:
    """Whether its label or limits on its value settle the class, or only some classes have it filled."""
    actual, gaps = classes[rows].astype(int), column.gaps[rows]
    if _settles(actual, gaps.astype(int)):
        return True
    rows, actual = rows[~gaps], actual[~gaps]
    if column.kind is Kind.NUMBER:
        return _limits_settle(column.values[rows], actual)
    return _settles(value_codes(column)[rows], actual)


def _settles(labels: np.ndarray, outcomes: np.ndarray) -> bool:
    """Whether each label has one outcome, but for a few slips."""
    levels, labels = np.unique(labels, return_inverse=True)
    if (others := _outside_commonest(outcomes)) < _FEWEST_ROWS or _ROWS_A_LEVEL * len(levels) > len(labels):
        return False
    counts = np.zeros((len(levels), outcomes.max() + 1), dtype=int)
    np.add.at(counts, (labels, outcomes), 1)
    return bool(len(labels) - counts.max(axis=1).sum() <= _SLIPS * others)


def _limits_settle(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the classes follow each other along the values. No row may stray: a cause can come close."""
    if _outside_commonest(classes) < _FEWEST_ROWS:
        return False
    order = np.argsort(values, kind="stable")
    steps, changes = np.diff(values[order]) != 0, np.diff(classes[order]) != 0
    most = len(np.unique(classes))  # a band between two limits has one change more
    return bool(not (changes & ~steps).any() and np.count_nonzero(changes) <= most)


def _outside_commonest(codes: np.ndarray) -> int:
    return int(len(codes) - np.bincount(codes, minlength=1).max())
