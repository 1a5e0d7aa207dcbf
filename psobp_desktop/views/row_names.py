"""Naming a row as its user knows it: by its ID and its time."""

from dataclasses import replace

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.evaluation.evidence import Points
from psobp_desktop.features.columns.roles import Role, Roles, named
from psobp_desktop.features.columns.unusable_columns import why_unusable

_SAMPLED_ROWS = 500
_LONGEST_NAME = 60
_IDENTIFYING = ("is_free_text", "is_batch_id", "is_row_number")


def naming_columns(table: Table, roles: Roles) -> list[Column]:
    """The column that best tells the rows apart, if one is an ID, and the time column."""
    distinct = {}
    for name in (*named(roles, Role.GROUP), *named(roles, Role.IGNORE)):
        top = replace(table[name], values=table[name].values[:_SAMPLED_ROWS], unreadable={})
        reason = why_unusable(top)
        if roles[name] is Role.GROUP or (reason and reason.code in _IDENTIFYING):
            # A heat number says more than a running number beside it.
            distinct[name] = (len(set(top.values[~top.gaps].tolist())), top.kind is not Kind.NUMBER)
    ids = sorted(distinct, key=distinct.__getitem__, reverse=True)[:1]
    return [table[name] for name in (*ids, *named(roles, Role.TIME))]


def row_name(columns: list[Column], row: int) -> str:
    """Words such as "Heat H1023 · 2024-03-01 08:00 · Row 12", from the `naming_columns`."""
    words = [
        value_text(value) if column.kind is Kind.TIME else f"{column.name} {value_text(value)}"
        for column in columns
        if (value := column.values[row]) is not None and value == value
    ]
    return " · ".join([*words, _("Row {number}", number=row + 1)])


def point_name(points: Points, row: int) -> str:
    """The name of a run's row, where the table that it was trained on is not open."""
    times = [] if points.times is None else points.times[(points.rows == row) & ~np.isnat(points.times)]
    return " · ".join([*map(value_text, times), _("Row {number}", number=row + 1)])


def value_text(value: object) -> str:
    if isinstance(value, np.datetime64):
        return str(value.astype("datetime64[s]")).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
    return plain(value) if isinstance(value, float) else str(value)[:_LONGEST_NAME]
