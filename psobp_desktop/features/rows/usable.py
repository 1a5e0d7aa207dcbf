"""Which rows can be learnt from or scored. Training, importance and health checks share these rules."""

from collections.abc import Sequence

import numpy as np

from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.names import find_column
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.features.derivation import Derivation, Derived

Unusable = dict[Finding, np.ndarray]  # for each reason, a mask of the rows that it leaves out

_FROZEN_ROWS, _FROZEN_COLUMNS = 10, 3


def unusable_rows(
    table: Table, derivation: Derivation, derived: Derived, targets: Sequence[Column]
) -> Unusable:
    """The rows that fail a rule, or are frozen, or lack every target, their history or every input."""
    return {
        **{finding("rule_broken", rule=rule.words): rows for rule, rows in derivation.broken_rules(table)},
        finding("no_target"): np.logical_and.reduce([column.gaps for column in targets]),
        finding("no_history"): derived.lacks_history,
        finding("no_input"): derived.lacks_inputs,
        finding("frozen"): _frozen(table, derivation, targets),
    }


def _frozen(table: Table, derivation: Derivation, targets: Sequence[Column]) -> np.ndarray:
    """A mask of the rows on which a historian only repeats its last values, as it does when its link is down.

    A plant at rest may hold still too, but then its targets are 0.
    """
    none = np.zeros(len(table), dtype=bool)
    if not derivation.time_column:
        return none
    repeats = np.logical_or.reduce([target.values != 0 for target in targets]) & (np.arange(len(table)) > 0)
    sources = (find_column(table, spec.name) for spec in derivation.sources)
    numbers = {own.name: own for own in (*targets, *sources) if own and own.kind is Kind.NUMBER}
    moves = []
    for column in numbers.values():
        values, gaps = column.values, column.gaps
        moves.append(np.append(False, (values[1:] != values[:-1]) & ~(gaps[1:] & gaps[:-1])))
        repeats &= ~moves[-1]
        if np.count_nonzero(repeats) < _FROZEN_ROWS - 1:
            return none
    if sum(own[~repeats].mean() > 0.5 for own in moves) < _FROZEN_COLUMNS:
        return none
    stretches = np.cumsum(~repeats)
    return repeats & (np.bincount(stretches)[stretches] >= _FROZEN_ROWS)


def usable_mask(unusable: Unusable) -> np.ndarray:
    """The rows that no reason leaves out."""
    return ~np.logical_or.reduce(list(unusable.values()))


def left_out_notices(unusable: Unusable, row_count: int) -> list[Finding]:
    """How many of the first `row_count` rows each reason leaves out. A row counts under its first reason."""
    left_out, notices = np.zeros(row_count, dtype=bool), []
    for reason, rows in unusable.items():
        if count := np.count_nonzero(rows[:row_count] & ~left_out):
            notices.append(finding("rows_left_out", reason=reason, count=count))
        left_out |= rows[:row_count]
    return notices
