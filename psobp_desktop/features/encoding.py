"""How one column is filled, one-hot coded and scaled. It is fitted without the test rows.

A column's `codes` are its values as floats: a number as it is, a category as the number of its level, and a
gap as NaN.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
import numpy as np

from psobp_desktop.core.formulas.expression import TOO_LARGE
from psobp_desktop.core.names import match_labels
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.statistics import far_out
from psobp_desktop.core.status import Flag
from psobp_desktop.core.table import Column, ColumnSpec, Kind

Scaling = Literal["z-score", "minmax", "minmax01"]

MOST_LEVELS = 50  # that get a feature however rare they are
MOST_EFFECTS = 500  # levels that get a feature if they have the rows for it
FEWEST_LEVEL_ROWS = 3
UNKNOWN_LEVEL = -1.0

_MOST_ONE_HOT_CELLS = 50_000_000
_TRACE = 1e-5
_FARTHEST_SCALED = 1e9  # its square must fit float32


class Quantity(msgspec.Struct, frozen=True, kw_only=True, tag="number"):
    """A number column, input or target. Scaled, it is (value - centre) / spread."""

    spec: ColumnSpec
    low: float
    high: float
    fill: float
    centre: float
    spread: float  # 0 where it never varied: it then has no effect, since none could be learnt
    measured: Range = Range()  # of an input: where every target has values, if that is not its whole range

    @property
    def width(self) -> int:
        return 1

    @property
    def feature_names(self) -> list[str]:
        return [self.spec.name]

    @property
    def accepted(self) -> tuple[float, float]:
        """The training range, widened so that its ends stay inside after rounding to 15 digits."""
        return self._widened(self.low, self.high)

    @property
    def supported(self) -> tuple[float, float]:
        """The part of `accepted` in which every target was measured."""
        low, high = self.measured.ends
        return self._widened(max(low, self.low), min(high, self.high))

    @property
    def reach(self) -> tuple[float, float]:
        """The bounds that a formula's result is held in, so that a tiny divisor overflows nothing."""
        farthest = min(_FARTHEST_SCALED * self.spread, TOO_LARGE)
        return self.low - farthest, self.high + farthest

    def _widened(self, low: float, high: float) -> tuple[float, float]:
        slack = 1e-12 * max(abs(self.low), abs(self.high))
        is_trace = 0 < low == self.low <= _TRACE * self.high  # such a least value stands for "not detected"
        return (0 if is_trace else low) - slack, high + slack

    def codes(self, values: np.ndarray) -> np.ndarray:
        return values

    def flags(self, column: Column) -> Iterator[tuple[Flag, np.ndarray]]:
        """Each flag that this input can raise, with a mask of the rows that raise it."""
        words = np.zeros(len(column.values), dtype=bool)
        words[list(column.unreadable)] = True
        outside, unsupported = (
            (column.values < low) | (column.values > high) for low, high in (self.accepted, self.supported)
        )
        yield Flag.NOT_A_NUMBER, words
        yield Flag.OUTSIDE, outside
        yield Flag.SPARSE, unsupported & self.measured.is_bounded
        yield Flag.GAP, column.gaps & ~words


class Category(msgspec.Struct, frozen=True, kw_only=True, tag="category"):
    """A column of labels. Each of the first `width` levels has a 0/1 feature; rarer ones share all zeros."""

    spec: ColumnSpec
    levels: tuple[str, ...]  # the commonest first
    width: int
    sparse: tuple[str, ...] = ()  # levels with no effect of their own, or too few values of some target

    @property
    def fill(self) -> float:
        return 0.0

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.spec.name} = {level}" for level in self.levels[: self.width]] or [self.spec.name]

    def codes(self, values: np.ndarray) -> np.ndarray:
        index: dict[str | None, float] = {level: code for code, level in enumerate(self.levels)}
        index[None] = np.nan
        if others := set(values.tolist()) - index.keys():
            matches = match_labels(others, self.levels)
            index |= {other: index[level] if level else UNKNOWN_LEVEL for other, level in matches.items()}
        return np.array([index[value] for value in values], dtype=float)

    def one_hot(self, codes: np.ndarray) -> np.ndarray:
        """(rows, width). A gap or an unknown label counts as the commonest level."""
        return np.where(codes >= 0, codes, self.fill)[:, None] == np.arange(self.width)

    def flags(self, column: Column) -> Iterator[tuple[Flag, np.ndarray]]:
        codes = self.codes(column.values)
        yield Flag.UNKNOWN, codes == UNKNOWN_LEVEL
        yield Flag.SPARSE, np.isin(codes, self.codes(np.array(self.sparse, dtype=object)))
        yield Flag.GAP, column.gaps


Input = Quantity | Category


def fit_input(column: Column, rows: np.ndarray, scaling: Scaling, robust: bool) -> Input:
    """The encoding of a column, from its values on `rows`."""
    if column.kind is Kind.NUMBER:
        return fit_quantity(column, rows, scaling, robust)
    counts = Counter(column.values[rows].tolist())
    counts.pop(None, None)
    levels = tuple(sorted(counts, key=lambda level: (-counts[level], level)))
    learnable = sum(count >= FEWEST_LEVEL_ROWS for count in counts.values())
    most = max(MOST_LEVELS, min(learnable, MOST_EFFECTS, _MOST_ONE_HOT_CELLS // max(len(rows), 1)))
    return Category(spec=column.spec, levels=levels, width=max(1, min(len(levels), most)))


def with_support(item: Input, column: Column, measured_rows: Sequence[np.ndarray]) -> Input:
    """The input, knowing which of its values some target lacks. `measured_rows` are each target's rows."""
    seen = [item.codes(column.values[rows]) for rows in measured_rows]
    seen = [codes[~np.isnan(codes)] for codes in seen]
    if isinstance(item, Category):
        fewest = np.min(
            [np.bincount(codes.astype(int), minlength=len(item.levels)) for codes in seen], axis=0
        )
        fewest[item.width :] = 0
        sparse = tuple(item.levels[code] for code in np.flatnonzero(fewest < FEWEST_LEVEL_ROWS))
        return msgspec.structs.replace(item, sparse=sparse)
    seen = [values if len(values) else np.array([item.fill]) for values in seen]
    low, high = max(float(values.min()) for values in seen), min(float(values.max()) for values in seen)
    measured = Range(low if low > item.low else None, high if high < item.high else None)
    return msgspec.structs.replace(item, measured=measured)


def fit_quantity(column: Column, rows: np.ndarray, scaling: Scaling, robust: bool) -> Quantity:
    """The range and scale of `rows`. If `robust`, outliers cannot squeeze the other values together."""
    values = column.values[rows]
    values = values[~np.isnan(values)]
    if len(values) == 0:
        values = np.zeros(1)
    low, high = float(values.min()), float(values.max())
    centre, spread = {
        "z-score": (float(values.mean()), float(values.std())),
        "minmax": ((low + high) / 2, (high - low) / 2),
        "minmax01": (low, high - low),
    }[scaling]
    if robust and far_out(values).any():
        bulk = np.clip(values, *np.quantile(values, [0.05, 0.95]))
        centre, spread = float(bulk.mean()), max(1.1 * float(bulk.std()), (high - low) / _FARTHEST_SCALED)
    return Quantity(
        spec=column.spec,
        low=low,
        high=high,
        fill=float(np.median(values)),
        centre=centre,
        spread=spread if high > low else 0.0,
    )
