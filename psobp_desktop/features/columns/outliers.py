"""Cells that lie far from all others of their column, and making gaps of them."""

import numpy as np

from psobp_desktop.core.statistics import far_out
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.features.columns.roles import Role, Roles, raw_roles
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.selection.selection import Selection

Outliers = dict[str, np.ndarray]  # for each column that has any, their rows in ascending order


def find_outliers(table: Table, roles: Roles, selection: Selection) -> Outliers:
    """The outliers of the inputs and targets on the rows used. Test rows have no say in the limits."""
    roles = raw_roles(roles, selection.derivation.formulas)  # a formula's own cells cannot be made gaps
    known, used, found = selection.known_rows, np.sort(selection.sequence), {}
    for column in table.columns:
        if column.kind is Kind.NUMBER and roles.get(column.name) in (Role.INPUT, Role.TARGET):
            usual = column.values[known]
            rows = used[far_out(column.values[used], usual[~np.isnan(usual)])]
            if len(rows):
                found[column.name] = rows
    return found


def with_gaps(edits: ManualEdits, table: Table, outliers: Outliers) -> ManualEdits:
    """The edits, with a gap in place of each outlier."""
    for name, rows in outliers.items():
        edits = edits.correcting(table[name], rows.tolist(), "")
    return edits
