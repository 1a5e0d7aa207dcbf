"""Pearson's r between the number columns, with its two-tailed significance. Test rows are not looked at."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.dataset.selection import Selection
from psobp_desktop.reading import Kind
from psobp_desktop.sampling import evenly

SIGNIFICANCE = 0.05
_MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Correlations:
    names: list[str]  # the targets, then the number inputs
    sources: list[str]  # the table's column behind each
    target_count: int
    r: np.ndarray
    p: np.ndarray
    rows: int

    def insignificant_columns(self) -> list[str]:
        """Columns that, at every lag, show no significant correlation with any target."""
        significant = [any(row < SIGNIFICANCE) for row in self.p[:, : self.target_count]]
        kept = {source for source, keep in zip(self.sources, significant, strict=True) if keep}
        return [source for source in dict.fromkeys(self.sources[self.target_count :]) if source not in kept]


def correlate(selection: Selection) -> Correlations:
    from scipy.special import betainc

    feeds = zip(selection.derivation.feeds, selection.inputs, strict=True)
    columns = [(target.name, target) for target in selection.targets]
    columns += [(feed.source.name, column) for feed, column in feeds if column.kind is Kind.NUMBER]
    rows = evenly(selection.known_rows, _MOST_CELLS // len(columns))
    values = np.column_stack([column.values[rows] for _source, column in columns])
    r, counts = pearson(values, values)
    p = np.where(counts > 2, betainc(np.maximum(counts - 2, 1) / 2, 0.5, 1 - r**2), np.nan)  # Student's t
    names, sources = [column.name for _source, column in columns], [source for source, _column in columns]
    return Correlations(names, sources, len(selection.targets), r, p, len(rows))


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


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(values)
    centred = np.where(known, values - np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    size = np.abs(centred).max(axis=0)
    return centred / np.where(size > 0, size, 1), known.astype(float)
