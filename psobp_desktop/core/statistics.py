"""Small statistics that several layers use."""

import math

import numpy as np

from psobp_desktop.core.sampling import subsample


def lag1_autocorrelation(centred: np.ndarray) -> float:
    """The correlation of a series about zero with itself one row earlier; 0 where it is all zeros."""
    return centred[1:] @ centred[:-1] / (centred @ centred or 1)


def autocorrelations(centred: np.ndarray, lags: int) -> np.ndarray:
    """The autocorrelation of a series about zero at lags from 0, (lags,); zeros where it is all zeros."""
    sums = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(centred))) ** 2)[:lags]
    return sums / (sums[0] or 1.0)


def ar1_inflation(correlation: float) -> float:
    """The variance of an AR(1) series' long mean, as a multiple of that of independent values."""
    return float((1 + correlation) / (1 - correlation))


def autocorrelation_time(residuals: np.ndarray) -> float:
    """How many neighbouring rows tell no more than one independent row does."""
    return ar1_inflation(np.clip(lag1_autocorrelation(residuals), 0, 0.98))


def is_clearly_larger(errors: np.ndarray, others: np.ndarray, sequential: bool) -> bool:
    """Whether the errors' squares exceed the others' on the same rows by two standard errors.

    This is the test of Diebold and Mariano (1995). Both arrays are (rows,), and oldest first if `sequential`.
    """
    losses, inflation = errors**2 - others**2, autocorrelation_time(others) if sequential else 1
    return bool(losses.mean() > 2 * losses.std() * np.sqrt(inflation / len(losses)))


def variance_inflation(centred: np.ndarray, rows: int) -> float:
    """How many times the variance of a mean of `rows` neighbours exceeds that of independent values.

    The larger of two estimates: correlations that fade like an AR(1) process's, which needs few values; and
    the measured ones while their pairs stay positive (Geyer 1992), which sees slow drift.
    """
    count = len(centred)
    if count < 4 or not centred.any():
        return 1.0
    measured = autocorrelations(centred, min(rows, count // 2 + 1))
    if len(measured) < 2:
        return 1.0
    pairs = measured[: len(measured) // 2 * 2].reshape(-1, 2).sum(axis=1)
    measured = measured[: 2 * int(np.append(pairs <= 0, True).argmax()) or 2]
    first = float(np.clip(measured[1] + (1 + 3 * measured[1]) / count, 0, 0.99))  # Kendall's correction
    # Near 1 an estimate that is a little low costs much, so there it is raised by up to its standard error.
    first = min(0.99, first + max(0, 2.5 * first - 1.5) * math.sqrt((1 - first**2) / count))
    lags = np.arange(1, rows)
    weights = 2 * (1 - lags / rows)
    return 1 + max(float(weights @ first**lags), float(weights[: len(measured) - 1] @ measured[1:]))


def pearson(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """r and the row count for each column of `a` with each of `b`, over the rows that have both."""
    (x, has_x), (y, has_y) = _standardised(a), _standardised(b)
    # Unlike @, dot lets go of the interpreter even where the result is small.
    counts = has_x.T.dot(has_y)
    sum_x, sum_y = x.T.dot(has_y), has_x.T.dot(y)
    with np.errstate(divide="ignore", invalid="ignore"):
        xx, yy = (x**2).T.dot(has_y) - sum_x**2 / counts, has_x.T.dot(y**2) - sum_y**2 / counts
        r = (x.T.dot(y) - sum_x * sum_y / counts) / np.sqrt(xx * yy)
    return np.where((xx > 1e-12) & (yy > 1e-12), np.clip(r, -1, 1), np.nan), counts


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Each value's rank. Equal values share the mean of theirs."""
    _levels, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[which]


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(values)
    centred = np.where(known, values - np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    size = np.abs(centred).max(axis=0)
    return centred / np.where(size > 0, size, 1), known.astype(float)


def far_out(values: np.ndarray, usual: np.ndarray | None = None) -> np.ndarray:
    """A mask of the values beyond the middle 90% by three times its width, as a long tail seldom is.

    The middle is that of the `usual` values, by default the values themselves.
    """
    usual = values if usual is None else usual
    low, high = (
        np.quantile(subsample(usual, 20_000), [0.05, 0.95], method="nearest") if len(usual) >= 20 else (0, 0)
    )
    reach = 3 * (high - low) or np.inf
    return (values < low - reach) | (values > high + reach)
