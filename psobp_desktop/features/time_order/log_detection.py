"""Telling a process log without dates from a sorted table of experiments."""

import re
from itertools import combinations_with_replacement

import numpy as np

from psobp_desktop.core.statistics import average_ranks
from psobp_desktop.core.table import Column, Kind, value_codes
from psobp_desktop.features.encoding import MOST_LEVELS

_FEWEST_ROWS = 50
_FEWEST_TIMES = 20
_MOST_ROWS = 20_000
_MOST_INPUTS = 60
_MOST_LABELS = 3
_WANDERING_SHARE = 0.4  # of the inputs
_TREND_DEGREES = (6, 4, 3, 2, 2)  # for 1, 2, ... sort keys: at most 21 terms
_EXPLAINED = 0.002  # the share of a column's variance that a trend may leave

_CLOCK_NAME = re.compile(
    r"^(t|time|时间|时刻)\s*($|[(（\[/,]|[ _](ms|s|sec|min|h|hr|d)$)|elapsed|time[ _]?stamp|时间戳", re.I
)
_TIME_WORD = re.compile(
    r"time|时间|时刻|时长|分钟|小时|天数|(^|[^a-z/])(sec(ond)?s?|minutes?|hours?|hrs?|days?)($|[^a-z])", re.I
)
_TIME_UNIT = re.compile(r"ms|s|sec|seconds?|min|minutes?|h|hrs?|hours?|d|days?|毫?秒|分钟?|小时|天")


def is_elapsed_time(column: Column) -> bool:
    """Whether a number column is named or measured as a time, and rises from row to row as a clock does."""
    if column.kind is not Kind.NUMBER:
        return False
    is_clock = _CLOCK_NAME.search(column.name) and not re.match(r"T($|[^a-zA-Z])", column.name)  # T is heat
    if not (is_clock or _TIME_WORD.search(column.name) or _TIME_UNIT.fullmatch(column.spec.unit)):
        return False
    steps = np.diff(column.values[~column.gaps])
    if len(steps) < _FEWEST_TIMES or np.mean(steps > 0) < 0.9 or (steps < 0).any():
        return False
    # A table may be sorted by a curing time, but its steps are then uneven.
    usual = np.median(steps)
    return bool(is_clock or np.mean((steps >= usual / 2) & (steps <= 2 * usual)) >= 0.8)


def is_process_log(inputs: list[Column], targets: list[Column], rows: np.ndarray) -> bool:
    """Whether these rows, in this order, look like a time series.

    In a log a target or many inputs wander. In a sorted table they may seem to, but only as smooth functions
    of the columns that it is sorted by, so those trends are taken out first.
    """
    rows = rows[:_MOST_ROWS]
    numbers = [column for column in inputs if column.kind is Kind.NUMBER][:_MOST_INPUTS]
    if len(rows) < _FEWEST_ROWS or not numbers:
        return False
    keys = _sort_keys([*numbers, *targets], rows)
    free = [column for column in numbers if column.name not in keys]
    if not free:  # a curve or a grid
        return False
    trends = _polynomial_terms(list(keys.values()), len(rows))
    wandering = sum(
        _wanders(values := column.values[rows]) and (not keys or _wanders(_residuals(values, trends)))
        for column in free
    )
    if wandering >= _WANDERING_SHARE * len(numbers):
        return True
    if not wandering and len(keys) > 1 and not any(map(_TIME_WORD.search, keys)):  # a grid, with side results
        return False
    # Where the inputs account for the likeness of neighbours, as in a list of alloys by family, all is well.
    labels = [column for column in inputs if column.kind is not Kind.NUMBER][:_MOST_LABELS]
    terms = np.column_stack([trends, *(_linear_terms(column, rows) for column in free + labels)])
    return any(
        (_wanders(values) or (wandering and _persists(values))) and _persists(_residuals(values, terms), 0.5)
        for values in (target.values[rows] for target in targets)
    )


def _sort_keys(columns: list[Column], rows: np.ndarray) -> dict[str, np.ndarray]:
    """The values of the columns that the rows are sorted by, each within the ties of those before it."""
    candidates = {c.name: values for c in columns if not np.isnan(values := c.values[rows]).any()}
    keys: dict[str, np.ndarray] = {}
    tied = np.ones(len(rows) - 1, dtype=bool)  # each row with the one before
    while len(keys) < len(_TREND_DEGREES) and tied.mean() >= 1 / 3:
        steps = {name: np.diff(values)[tied] for name, values in candidates.items()}
        ordered = [name for name, step in steps.items() if (step > 0).any() != (step < 0).any()]
        if not ordered:
            break
        coarsest = min(ordered, key=lambda name: np.count_nonzero(steps[name]))
        keys[coarsest] = candidates.pop(coarsest)
        tied &= np.diff(keys[coarsest]) == 0
    return keys


def _polynomial_terms(keys: list[np.ndarray], count: int) -> np.ndarray:
    """All products of the keys up to a degree that suits their number, (count, terms)."""
    factors = [np.ones(count), *(2 * (key - key.min()) / np.ptp(key) - 1 for key in keys)]
    products = combinations_with_replacement(factors, _TREND_DEGREES[len(keys) - 1])
    return np.column_stack([np.prod(product, axis=0) for product in products])


def _linear_terms(column: Column, rows: np.ndarray) -> np.ndarray:
    """A number column scaled to unit range, or indicators of a column's first labels, (rows, terms)."""
    if column.kind is not Kind.NUMBER:
        codes = value_codes(Column(column.spec, column.values[rows]))
        return codes[:, None] == np.arange(min(codes.max() + 1, MOST_LEVELS))
    values = column.values[rows]
    known = values[~np.isnan(values)]
    return (
        np.nan_to_num((values - known.mean()) / np.ptp(known)) if len(set(known)) > 1 else np.zeros(len(rows))
    )


def _residuals(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """What a least-squares fit to the terms leaves of the known values; empty if it is next to nothing."""
    known = ~np.isnan(values)
    values, terms = values[known], terms[known]
    values = np.clip(values, *np.quantile(values, [0.002, 0.998], method="nearest"))
    residuals = values - terms @ np.linalg.lstsq(terms, values)[0]
    return residuals if residuals.var() > _EXPLAINED * values.var() else residuals[:0]


def _persists(values: np.ndarray, least: float = 0.7) -> bool:
    """Whether the ranks of neighbours correlate above `least`, and the values both rise and fall."""
    values = values[~np.isnan(values)]
    if len(values) < _FEWEST_ROWS or len(np.unique(values)) < 20:
        return False
    ranks = average_ranks(values)  # so that no outlier decides
    steps = np.diff(ranks)
    goes_both_ways = 0.2 < np.mean(steps[steps != 0] > 0) < 0.8
    return bool(goes_both_ways and np.mean(steps**2) < 2 * (1 - least) * ranks.var())


def _wanders(values: np.ndarray) -> bool:
    """Whether the values persist, move often, and are much nearer to neighbours than to rows far off."""
    if not _persists(values):
        return False
    ranks = average_ranks(values[~np.isnan(values)])
    steps, far = np.diff(ranks), min(25, len(ranks) // 10)
    return bool(
        np.mean(steps != 0) > 0.4 and np.mean(steps**2) < 0.6 * np.mean((ranks[far:] - ranks[:-far]) ** 2)
    )
