"""Which rows can be learnt from or scored. Training, importance and health checks share these rules."""

from collections.abc import Sequence

import numpy as np

from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.table import Column, Table
from psobp_desktop.features.derivation import Derivation, Derived

Unusable = dict[Finding, np.ndarray]  # for each reason, a mask of the rows that it leaves out


def unusable_rows(
    table: Table, derivation: Derivation, derived: Derived, targets: Sequence[Column]
) -> Unusable:
    """The rows that fail a rule, or lack every target, their history or every input."""
    return {
        **{finding("rule_broken", rule=rule.words): rows for rule, rows in derivation.broken_rules(table)},
        finding("no_target"): np.logical_and.reduce([column.gaps for column in targets]),
        finding("no_history"): derived.lacks_history,
        finding("no_input"): derived.lacks_inputs,
    }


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
