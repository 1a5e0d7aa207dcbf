"""Exact relations between columns, which hold to the rounding of their values."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import average_ranks
from psobp_desktop.core.table import Column, Kind

_SAMPLED_ROWS = 2000
_GLANCED_ROWS = 30  # they rule most columns out, which spares sorting the rest
_FEWEST_VALUES = 12
_FINE = 200  # steps of the last digit in a column's range; with fewer, the values may be settings
_SMOOTH = 1e-4  # of the range: nearer to a smooth curve than measurements come
_PRECISION = 1e-6  # of values that were once stored in single precision
_TRIALS = 3
_TRIAL_ROWS = 60
_MOST_COLUMNS = 1000  # all pairs of them are tried
_EXACT_SHARE = 0.9  # of the rows; the rest may be mistyped

_OPERATIONS = {"+": np.add, "−": np.subtract, "×": np.multiply, "/": np.divide}


class Identity(NamedTuple):
    """y = scale * (x[:, first] sign x[:, second]) + offset."""

    first: int
    sign: str
    second: int


def measured_sample(target: Column, rows: np.ndarray) -> np.ndarray:
    """An even sample of those of the rows that have the target, large enough to show an exact relation."""
    return subsample(rows[~np.isnan(target.values[rows])], _SAMPLED_ROWS)


def monotone_copies(
    columns: Iterable[Column], target: Column, rows: np.ndarray, roughly: bool = False
) -> list[str]:
    """The names of the columns that on these rows are the target in another unit or on another scale.

    `roughly` also gives those that are so on most rows.
    """
    if target.kind is not Kind.NUMBER:
        return []
    rows, is_copy = measured_sample(target, rows), _is_mostly_monotone if roughly else _is_monotone_copy
    numbers = (column for column in columns if column.kind is Kind.NUMBER)
    return [column.name for column in numbers if is_copy(column.values[rows], target.values[rows])]


def is_monotone(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether y never falls as x rises, or never rises. Only x may have gaps."""
    known = ~np.isnan(x)
    x, y = x[known], y[known]
    if len(x) > _GLANCED_ROWS and not is_monotone(x[:_GLANCED_ROWS], y[:_GLANCED_ROWS]):
        return False
    return any((np.diff(signed[np.lexsort((signed, x))]) >= 0).all() for signed in (y, -y))


def _is_mostly_monotone(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether y mostly moves one way as x rises, as it does in a copy of which a fifth was changed."""
    distinct_x, its_y = by_distinct_x(x, y)
    steps = np.sign(np.diff(its_y))
    if len(distinct_x) < _FEWEST_VALUES or abs(steps.sum()) <= 0.4 * np.count_nonzero(steps):
        return False
    known = ~np.isnan(x)
    return bool(abs(np.corrcoef(average_ranks(x[known]), average_ranks(y[known]))[0, 1]) > 0.5)


@np.errstate(all="ignore")
def _is_monotone_copy(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether y is a rising or falling function of x, without the noise that any measurement has."""
    if not is_monotone(x, y):
        return False
    x, y = by_distinct_x(x, y)
    if len(np.unique(y)) < _FEWEST_VALUES:
        return False
    # An accurate calibration is monotone too, but its points lie off the lines between their neighbours.
    x_step, y_step = (_last_digit(values, _FINE) for values in (x, y))
    rounding = (y_step + x_step * np.abs((y[2:] - y[:-2]) / (x[2:] - x[:-2]))) / 2
    for u, (v, back) in product((x, np.log(x)), ((y, np.positive), (np.log(y), np.exp))):
        between = back(v[:-2] + (v[2:] - v[:-2]) * (u[1:-1] - u[:-2]) / (u[2:] - u[:-2]))
        if np.mean(np.abs(between - y[1:-1]) <= rounding + _SMOOTH * np.ptp(y)) >= 0.7:
            return True
    return False


@np.errstate(all="ignore")
def find_identity(x: np.ndarray, y: np.ndarray) -> Identity | None:
    """Two columns of x (rows, columns) whose sum, difference, product or ratio is y, in whatever unit.

    Each of a few small samples names its likeliest pairs, so that a mistyped row cannot hide one.
    """
    x = x[:, :_MOST_COLUMNS]
    if x.shape[1] < 2:
        return None
    trials = int(np.clip(len(y) // _TRIAL_ROWS, 1, _TRIALS))
    samples = np.array_split(np.random.default_rng(0).permutation(len(y))[: 2 * trials * _TRIAL_ROWS], trials)
    likeliest = (identity for rows in samples for identity in _likeliest(x[rows], y[rows]))
    return next((identity for identity in likeliest if _holds(identity, x, y)), None)


def _likeliest(x: np.ndarray, y: np.ndarray) -> Iterator[Identity]:
    """For each operation, the pair whose result correlates best with y, over the rows that have both."""
    y = (y - y.mean())[:, None]
    has, a = _filled(x)
    centred = (a - a.sum(axis=0) / np.maximum(has.sum(axis=0), 1)) * has
    # Each operation's result is a sum of products f(first) * g(second), so matrix products give its moments.
    has_inverse, inverse = _filled(1 / x)
    forms = {
        "+": (has, [(centred, has), (has, centred)]),
        "−": (has, [(centred, has), (has, -centred)]),
        "×": (has, [(a, a)]),
        "/": (has_inverse, [(a, inverse)]),
    }
    for sign, (has_second, terms) in forms.items():
        count, sum_y, sum_yy = ((has * y**power).T @ has_second for power in range(3))
        sum_z, sum_zy = (sum((f * y**power).T @ g for f, g in terms) for power in range(2))
        sum_zz = sum((f * h).T @ (g * k) for (f, g), (h, k) in product(terms, terms))
        zz, yy = sum_zz - sum_z**2 / count, sum_yy - sum_y**2 / count
        r = (sum_zy - sum_z * sum_y / count) / np.sqrt(zz * yy)
        r = np.where(np.isfinite(r) & (count >= 8) & (zz > 1e-12 * sum_zz) & (yy > 1e-12 * sum_yy), r, 0)
        np.fill_diagonal(r, 0)
        r = np.triu(r) if sign in "+×" else r  # in the table's order
        first, second = np.unravel_index(np.argmax(r if sign == "−" else np.abs(r)), r.shape)
        if abs(r[first, second]) > 0.99:
            yield Identity(int(first), sign, int(second))


def _holds(identity: Identity, x: np.ndarray, y: np.ndarray) -> bool:
    operation = _OPERATIONS[identity.sign]
    known = np.isfinite(operation(x[:, identity.first], x[:, identity.second]))
    a, b, y = x[known, identity.first], x[known, identity.second], y[known]
    if len(y) < _FEWEST_VALUES or np.ptp(a) == 0 or np.ptp(b) == 0 or len(np.unique(y)) < 5:
        return False
    z, near = operation(a, b), np.ones(len(y), dtype=bool)
    for _ in range(3):  # least squares, trimmed
        centred = z - z[near].mean()
        scale = centred[near] @ y[near] / (centred[near] @ centred[near])
        errors = np.abs(y - y[near].mean() - scale * centred)
        near = errors <= np.quantile(errors, _EXACT_SHARE)
        if not near.any():
            return False
    a_step, b_step = (_last_digit(values, _FINE) for values in (a, b))
    carried = np.abs(operation(a + a_step, b) - z) + np.abs(operation(a, b + b_step) - z)
    rounding = 0.6 * (_last_digit(y, 20) + abs(scale) * carried) + _PRECISION * (np.abs(y) + y.std())
    return bool(np.mean(errors <= rounding) >= _EXACT_SHARE)


def _last_digit(values: np.ndarray, fewest_steps: int) -> float:
    """The unit of the last decimal, such as 0.01; 0 if the values are not rounded, or span too few such."""
    for decimals in range(10):
        shifted = values * 10.0**decimals
        if np.abs(shifted - np.rint(shifted)).max() < 1e-4 and np.ptp(shifted) >= 1:
            return 10.0**-decimals if np.ptp(shifted) >= fewest_steps else 0.0
    return 0.0


def by_distinct_x(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of x in rising order, and y in the first row that has each."""
    known = ~np.isnan(x)
    levels, first = np.unique(x[known], return_index=True)
    return levels, y[known][first]


def _filled(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """1 where a value is finite and else 0, and the values with 0 for the others."""
    finite = np.isfinite(values)
    return finite.astype(float), np.where(finite, values, 0)
