"""Inputs that are the parts of a mixture: on every row they add up to the same total."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.core.statistics import far_out
from psobp_desktop.features.derivation import Derivation
from psobp_desktop.features.encoding import Input, Quantity

_FEWEST_ROWS = 5
_WINDOW = 80  # neighbouring columns that are searched together; among more, chance relations abound
_KEPT_SHARE = 0.9  # of the rows; the others may hold typing slips
# How much a total may vary, as a share of what it would if its parts were independent.
_STEADY, _STEADY_IF_ROUNDED, _WORTH_TRIMMING = 0.05, 0.25, 0.5
_LEAST_SLACK, _MOST_SLACK = 0.002, 0.025  # of the total
_WHOLES = (1, 100, 1000)
_RIDGE = 1e-6
# Any tiny column may steady a sum a little. A part must do so by this chi-square and ratio of variances.
_EVIDENCE, _LEAST_GAIN = 12, 1.25


@dataclass(frozen=True)
class Mixture:
    """Columns with a constant total."""

    parts: tuple[int, ...]  # by position among the columns
    total: float
    slack: float  # a sum that misses the total by no more than this has it, but for rounding

    def is_missed(self, rows: np.ndarray) -> np.ndarray:
        """A mask of the `rows` (rows, columns) that do not have the total."""
        return np.abs(rows[:, self.parts].sum(axis=1) - self.total) > self.slack

    def renumbered(self, positions: Sequence[int]) -> "Mixture":
        return replace(self, parts=tuple(positions[part] for part in self.parts))


def input_mixtures(derivation: Derivation, inputs: Sequence[Input], codes: np.ndarray) -> list[Mixture]:
    """The mixtures among a model's inputs, from the codes (rows, inputs) of training rows.

    With lags, each moment has its own.
    """
    moments: dict[tuple[int, bool], list[int]] = {}
    for position, (feed, item) in enumerate(zip(derivation.feeds, inputs, strict=True)):
        if isinstance(item, Quantity) and not feed.path:
            moments.setdefault((feed.shift, feed.averaged), []).append(position)
    return [
        mixture.renumbered(positions)
        for positions in moments.values()
        for mixture in find_mixtures(codes[:, positions])
    ]


def find_mixtures(values: np.ndarray) -> list[Mixture]:
    """The sets of columns of `values` (rows, columns) that have a constant total. None share a column.

    A part is never negative and is not constant. Gaps are NaN, and up to a tenth of the rows may miss the
    total. Each column's regression on the others proposes a set, whose sums are then checked.
    """
    usable = [place for place, column in enumerate(values.T) if _could_be_part(column)]
    found, taken = list[Mixture](), set[int]()
    for start in range(0, max(1, len(usable) - _WINDOW // 2), _WINDOW // 2):
        places = [place for place in usable[start : start + _WINDOW] if place not in taken]
        if len(places) >= 2:
            found += [mixture.renumbered(places) for mixture in _mixtures_among(values[:, places])]
            taken = {part for mixture in found for part in mixture.parts}
    return sorted(found, key=lambda mixture: mixture.parts)


def _mixtures_among(values: np.ndarray) -> list[Mixture]:
    rows = _clean_rows(values)
    covariance = np.cov(rows.T)
    spreads = np.sqrt(np.diag(covariance))
    spreads[spreads == 0] = 1
    precision = np.linalg.inv(covariance / np.outer(spreads, spreads) + _RIDGE * np.eye(len(spreads)))
    found, tried = list[Mixture](), set[bytes]()
    free = np.ones(len(spreads), dtype=bool)
    # The most exact relations go first: in a rougher one, all their parts could be added unnoticed.
    for pivot in np.argsort(spreads**2 / np.diag(precision), kind="stable"):
        if not free[pivot] or precision[pivot, pivot] < 2:  # the others do not explain half of it
            continue
        slopes = precision[pivot] / precision[pivot, pivot] * spreads[pivot] / spreads
        chosen = _steadiest(covariance, free & (np.abs(slopes - 1) < 0.6), pivot, free, len(rows))
        parts = rows[:, chosen]
        misses = _misses(parts)
        miss = np.quantile(misses, _KEPT_SHARE, method="higher")
        if chosen.tobytes() in tried or miss > _WORTH_TRIMMING * np.sqrt(parts.var(axis=0).sum()):
            continue
        tried.add(chosen.tobytes())
        trimmed = rows[misses <= miss]
        chosen = _steadiest(np.cov(trimmed.T), chosen, pivot, free, len(trimmed))
        if mixture := _confirmed(values, np.flatnonzero(chosen)):
            mixture = _with_rare_parts(mixture, values, free & ~chosen)
            found.append(mixture)
            free[list(mixture.parts)] = False
    return found


def _could_be_part(column: np.ndarray) -> bool:
    known = column[np.isfinite(column)]
    return len(known) >= max(_FEWEST_ROWS, len(column) / 2) and -1e-9 <= known.min() < known.max() < 1e100


def _clean_rows(values: np.ndarray) -> np.ndarray:
    """The rows without a gap or a wild value; where those are too few, all rows with medians for gaps."""
    filled = np.where(np.isfinite(values), values, np.nanmedian(values, axis=0))
    clean = np.isfinite(values).all(axis=1) & ~np.any([far_out(column) for column in filled.T], axis=0)
    return filled[clean] if clean.sum() >= max(_FEWEST_ROWS, 2 * values.shape[1]) else filled


def _steadiest(
    covariance: np.ndarray, chosen: np.ndarray, pivot: int, free: np.ndarray, rows: int
) -> np.ndarray:
    """The mask `chosen`, after adding or dropping one column at a time while that steadies their sum."""
    chosen, variances = chosen.copy(), np.diag(covariance)
    movable = free & (np.arange(len(free)) != pivot)
    with_sum, gain = covariance @ chosen, max(_EVIDENCE / rows, np.log(_LEAST_GAIN))
    for _ in range(len(chosen)):
        signs = np.where(chosen, -1, 1)
        price = max(with_sum @ chosen, 0) * np.expm1(-signs * gain)
        changes = np.where(movable, 2 * signs * with_sum + variances - price, 0)
        best = changes.argmin()
        if changes[best] >= 0:
            break
        chosen[best] = not chosen[best]
        with_sum += signs[best] * covariance[best]
    return chosen


def _misses(parts: np.ndarray) -> np.ndarray:
    sums = parts.sum(axis=1)
    return np.abs(sums - np.median(sums))


def _confirmed(values: np.ndarray, columns: np.ndarray) -> Mixture | None:
    """The columns as a mixture, if their sum is constant."""
    parts = values[:, columns]
    parts = parts[np.isfinite(parts).all(axis=1)]
    if len(columns) < 2 or len(parts) < max(_FEWEST_ROWS, len(columns) + 2):
        return None
    misses, total = _misses(parts), float(np.median(parts.sum(axis=1)))
    miss = float(np.quantile(misses, _KEPT_SHARE, method="lower"))
    kept = misses <= miss + 1e-9 * total
    digits = np.array([_last_digit(column) for column in parts.T])
    rounded = miss <= min(digits.sum() / 2, np.linalg.norm(digits)) + 1e-6 * total
    # Analyses miss 100% by more than rounding. So may columns that are merely related, but at any total.
    whole = min(abs(total / unit - 1) for unit in _WHOLES) < _MOST_SLACK
    allowed = (_STEADY_IF_ROUNDED if rounded else _STEADY * whole) * np.sqrt(parts[kept].var(axis=0).sum())
    if miss >= _MOST_SLACK * total or not parts[kept].sum(axis=1).std() < allowed:
        return None
    # The total is the roundest number that the sums allow.
    roundings = (float(f"{total:.{digits}g}") for digits in range(1, 18))
    total = next(near for near in roundings if abs(near - total) <= miss + 1e-9 * total)
    return Mixture(tuple(columns.tolist()), total, max(miss, _LEAST_SLACK * total))


def _with_rare_parts(mixture: Mixture, values: np.ndarray, others: np.ndarray) -> Mixture:
    """The mixture with those of the masked columns that are 0 except on rows that fall short of its total."""
    lacking = np.maximum(mixture.total - values[:, mixture.parts].sum(axis=1, keepdims=True), 0)
    used, fits = values > 0, (values <= lacking + mixture.slack) & (lacking > mixture.slack)
    rare = others & ((used & fits).sum(axis=0) >= _KEPT_SHARE * used.sum(axis=0))
    return replace(mixture, parts=tuple(sorted([*mixture.parts, *np.flatnonzero(rare).tolist()])))


def _last_digit(column: np.ndarray) -> float:
    """The unit of the last decimal place in use; 0 for numbers that were not rounded."""
    return next((10.0**-n for n in range(7) if np.allclose(column, column.round(n), rtol=1e-9, atol=0)), 0.0)


def shared_out(parts: np.ndarray, total: float | np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The parts (rows, parts), brought as near to their total as the bounds allow.

    Each changes in proportion to what it has above its lower bound (Piepel 1982). What that leaves over,
    once some are at their upper bounds, is shared by the room that remains.
    """
    parts = np.clip(parts, low, high)
    for by_room in (False, True):
        weights = high - parts if by_room else parts - low
        lacking, sums = total - parts.sum(axis=1), weights.sum(axis=1)
        parts = np.clip(parts + weights * (lacking / np.where(sums > 0, sums, 1))[:, None], low, high)
    return parts


def with_totals(
    rows: np.ndarray, mixtures: Iterable[Mixture], ranges: np.ndarray, held: Collection[int] = ()
) -> np.ndarray:
    """A copy of `rows` (rows, columns) in which the parts that are not `held` give way to keep each total.

    They stay within their `ranges` (2, columns) where that is enough, and otherwise go as far as 0.
    """
    rows = rows.copy()
    for mixture in mixtures:
        others = [part for part in mixture.parts if part not in held]
        rest = mixture.total - rows[:, [part for part in mixture.parts if part in held]].sum(axis=1)
        within = shared_out(rows[:, others], rest, *ranges[:, others])
        rows[:, others] = shared_out(within, rest, np.zeros(1), np.full(1, mixture.total))
    return rows
