"""Pearson's r between the number columns, with its two-tailed significance. Test rows are not looked at."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import pearson
from psobp_desktop.core.table import Kind
from psobp_desktop.features.selection.selection import Selection

SIGNIFICANCE = 0.05
_MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Correlations:
    """Pearson's r and its p-value for each pair of columns, both (columns, columns)."""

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

    columns = [(target.name, target) for target in selection.targets]
    if selection.classes:  # class numbers have no order to correlate with
        columns = [(columns[0][0], own) for own in selection.classes.indicators(columns[0][1])]
    target_count = len(columns)
    columns += [
        (feed.source.name, column) for feed, column in selection.encoded if column.kind is Kind.NUMBER
    ]
    rows = subsample(selection.known_rows, _MOST_CELLS // len(columns))
    values = np.column_stack([column.values[rows] for _source, column in columns])
    r, counts = pearson(values, values)
    p = np.where(counts > 2, betainc(np.maximum(counts - 2, 1) / 2, 0.5, 1 - r**2), np.nan)  # Student's t
    names, sources = [column.name for _source, column in columns], [source for source, _column in columns]
    return Correlations(names, sources, target_count, r, p, len(rows))
