"""What the user is told of the columns and rows that were selected."""

import numpy as np

from psobp_desktop.core.findings import ColumnName, Finding, column_counts, finding, listed_columns
from psobp_desktop.core.table import Column, Table
from psobp_desktop.features.columns.classes import class_notices, code_notices
from psobp_desktop.features.columns.identities import monotone_copies
from psobp_desktop.features.columns.roles import Role, Roles, from_targets, joined_with, named, sampled_with
from psobp_desktop.features.columns.unusable_columns import unusable_columns
from psobp_desktop.features.rows.hashes import repeat_count, row_hashes
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.features.steps import Steps
from psobp_desktop.features.time_order.log_detection import is_elapsed_time


def ignored_column_notices(table: Table, roles: Roles, steps: Steps, selection: Selection) -> list[Finding]:
    """Notices on why columns are ignored."""
    copies = _copy_notices(table, roles, np.sort(selection.known_rows))
    return [*ignored_notices(table, roles), *copies, *_late_notices(table, roles, steps)]


def data_notices(
    table: Table, selection: Selection, all_inputs: list[Column], by_time: bool
) -> list[Finding]:
    """Notices on gaps, duplicates, classes and time, around those that the selection has on its split."""
    rows, targets, clock = selection.sequence, selection.targets, selection.time_column if by_time else None
    notices = _gap_notices(all_inputs, rows)
    notices += _duplicate_notices([*selection.inputs, *targets, *filter(None, [clock])], rows)
    notices += selection.notices
    if selection.classes:
        notices += class_notices(selection.classes, targets[0].values, selection.parts < Part.TEST)
    else:
        notices += code_notices(table, [target.name for target in targets])
    if clock and is_elapsed_time(clock):
        notices.append(finding("elapsed_time", name=ColumnName(clock.name)))
    return notices


def _copy_notices(table: Table, roles: Roles, rows: np.ndarray) -> list[Finding]:
    """Notices on the ignored columns that are a target in another form."""
    ignored = [table[name] for name in named(roles, Role.IGNORE)]
    copies = {name: monotone_copies(ignored, table[name], rows) for name in named(roles, Role.TARGET)}
    return [
        finding("ignored", reason=finding("is_copy", name=ColumnName(target)), names=listed_columns(names))
        for target, names in copies.items()
        if names
    ]


def _late_notices(table: Table, roles: Roles, steps: Steps) -> list[Finding]:
    """Notices on the ignored columns that are known no sooner than a target."""
    targets, ignored = named(roles, Role.TARGET), named(roles, Role.IGNORE)
    computed, measured = set(from_targets(roles, steps.formulas)), set(joined_with(table, targets))
    for target in targets if steps.soft_sensor else ():
        measured.update(sampled_with(table[target], (table[name] for name in ignored)))
    measured -= {*computed, *unusable_columns(table, measured)}
    return [
        finding("ignored", reason=finding(code), names=listed_columns(names))
        for code, late in (("from_target", computed), ("with_target", measured))
        if (names := [name for name in ignored if name in late])
    ]


def _duplicate_notices(columns: list[Column], rows: np.ndarray) -> list[Finding]:
    count = repeat_count(row_hashes((column.values[rows] for column in columns), len(rows)))
    return [finding("duplicate_rows", count=count)] if count else []


def _gap_notices(inputs: list[Column], rows: np.ndarray) -> list[Finding]:
    counts = {column.name: int(column.gaps[rows].sum()) for column in inputs}
    with_gaps = {name: count for name, count in counts.items() if count}
    return [finding("gaps_filled", names=column_counts(with_gaps))] if with_gaps else []


def ignored_notices(table: Table, roles: Roles) -> list[Finding]:
    by_reason: dict[Finding, list[str]] = {}
    ignored = (name for name in table.names if roles.get(name) is Role.IGNORE)
    for name, reason in unusable_columns(table, ignored).items():
        by_reason.setdefault(reason, []).append(name)
    return [
        finding("ignored", reason=reason, names=listed_columns(names)) for reason, names in by_reason.items()
    ]
