"""Results below the limit of detection. They are low values, and no gaps."""

import re
from dataclasses import replace

import numpy as np

from psobp_desktop.core.findings import ColumnName, Finding, finding
from psobp_desktop.core.table import Column, ColumnSpec, Kind
from psobp_desktop.reading.spelling import NOT_DETECTED, narrow
from psobp_desktop.reading.unit_conversion import base_units
from psobp_desktop.reading.values.numbers import with_range

# ND also stands for "no data", which it must mean where the quantity cannot be near zero.
_ND = re.compile(r"n[./]? ?d\.?", re.IGNORECASE)
_NO_CONTENT = {"degree", "Pa", "gauge", "W", "V", "A", "N", "Hz", "r"}
_LOWEST_SHARE = 0.75  # of the largest value; contents near their limit of detection vary more than that
_FEW_RESULTS = 5


def with_low_values(column: Column, is_new: bool) -> tuple[Column, list[Finding]]:
    """The column with 0 for cells such as "ND" or "<LOD", and a notice of them.

    Zero needs no other cell, so it is the same in every file and typed row, and owes nothing to test rows.
    `is_new` says that the range in the column's spec comes from these very cells.
    """
    if column.kind is not Kind.NUMBER or not column.unreadable:
        return column, []
    words = {cell for cell in set(column.unreadable.values()) if NOT_DETECTED.fullmatch(narrow(cell))}
    if words and not _is_content(column.values, column.spec, is_new):
        words = {cell for cell in words if not _ND.fullmatch(narrow(cell))}
    if not words:
        return column, []
    rows = [row for row, cell in column.unreadable.items() if cell in words]
    example, values = column.unreadable[rows[0]][:30], column.values.copy()
    values[rows] = 0
    rest = {row: cell for row, cell in column.unreadable.items() if cell not in words}
    column = replace(column, values=values, unreadable=rest)
    notice = finding("not_detected", name=ColumnName(column.name), example=example, count=len(rows))
    return with_range(column) if is_new else column, [notice]


def _is_content(values: np.ndarray, spec: ColumnSpec, is_new: bool) -> bool:
    if base_units(spec.unit) & _NO_CONTENT:
        return False
    if spec.lowest is None or spec.largest is None:
        return is_new
    is_rare = is_new and np.count_nonzero(~np.isnan(values)) < min(_FEW_RESULTS, len(values) / 2)
    return bool(spec.lowest >= 0 and (is_rare or spec.lowest <= _LOWEST_SHARE * spec.largest))
