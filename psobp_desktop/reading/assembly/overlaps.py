"""Rows that several files have, as when each export begins before the last one ended."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from psobp_desktop.core.findings import Finding, finding, listed, listed_columns
from psobp_desktop.core.sampling import first_of_equals
from psobp_desktop.core.table import Column, Kind, Table, value_codes
from psobp_desktop.core.times import moments, usual_step
from psobp_desktop.reading import verbatim
from psobp_desktop.reading.assembly.keys import combined_codes, is_label, shown_value, time_column_of

_RARE = 0.01  # the share of rows that may repeat within a file, where rows are told apart by their values
_FEW_CONFLICTS = 10


def without_overlaps(table: Table, pieces: Sequence[Table]) -> Table:
    """`table`, which is `pieces` below each other, with each row that several of them have counted once.

    A row is known by its time and labels. Where two files differ on it, the later file's values stand.
    Rows that repeat within one file are the user's own, and stay.
    """
    file = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    times = time_column_of(table)
    naming = times or next((column for column in table.columns if column.kind is Kind.TEXT), None)
    identity = _identity(table, naming) if naming else None
    if identity is None or _repeats(identity, file) > _RARE:
        identity = _by_values(table, file, times)
    later, earlier = _pairs(identity, file)
    if not len(later):
        return table
    differing = {
        column.name: _differs(column, later, earlier) for column in table.columns if column is not times
    }
    conflicts = np.logical_or.reduce([np.zeros(len(later), dtype=bool), *differing.values()])
    apart = _of_another_series(file, later, conflicts, len(pieces))

    def named(code: str, among: np.ndarray) -> list[Finding]:
        if naming is None or not among.any():
            return []
        rows = later[among]
        # Names may be confidential, so rows without a time are given by their numbers in the result.
        places = earlier[among] - np.searchsorted(later[~apart], earlier[among]) + 1
        shown = (shown_value(times, row) for row in rows) if times else map(str, places)
        files = np.unique(file[np.r_[earlier[among], rows]])
        return [
            finding(
                code,
                files=listed((pieces[place].source for place in files), 4),
                count=len(rows),
                rows=listed(shown, 3),
                names=listed_columns(name for name, differs in differing.items() if differs[among].any()),
            )
        ]

    merged = ~apart
    notices = [finding("overlap_counted_once", count=merged.sum())] if merged.any() else []
    notices += [*named("overlap_conflicts", conflicts & merged), *named("overlap_kept", conflicts & apart)]
    return replace(_without_later(table, later[merged], earlier[merged]), notices=(*notices, *table.notices))


def _of_another_series(file: np.ndarray, later: np.ndarray, conflicts: np.ndarray, files: int) -> np.ndarray:
    """A mask of the `later` rows whose file differs on most common times, and so is no revision."""
    counts, common = (np.bincount(file[later], weights, files) for weights in (conflicts, None))
    are_many = (counts > _FEW_CONFLICTS) | (2 * counts > np.bincount(file))
    return ((2 * counts > common) & are_many)[file[later]]


def _without_later(table: Table, later: np.ndarray, earlier: np.ndarray) -> Table:
    has_value = {column.name: ~column.gaps for column in table.columns if table.written}
    written = tuple(verbatim.merged(own, later, earlier, has_value.get(own.column)) for own in table.written)
    return replace(table, columns=[_merged(c, later, earlier) for c in table.columns], written=written)


def _instants(times: Column) -> Column:
    """The times without what a spreadsheet's rounding adds."""
    return replace(times, values=moments(times).round(0 if usual_step(times) >= 10 else 3))


def _identity(table: Table, naming: Column) -> np.ndarray:
    """A code for each row by its time or name and its labels; -1 where it has no time or name."""
    labels = [
        value_codes(column) + 1 for column in table.columns if is_label(column) and column is not naming
    ]
    return combined_codes([value_codes(_instants(naming) if naming.kind is Kind.TIME else naming), *labels])


def _by_values(table: Table, file: np.ndarray, times: Column | None) -> np.ndarray:
    """A code for each row by all its values. Equal rows of one file are numbered, so that each pairs once."""
    import pandas as pd

    codes = combined_codes([value_codes(_instants(c) if c is times else c) + 1 for c in table.columns])
    if times is None and _repeats(codes, file) > _RARE:  # equal rows are usual here, so they prove no overlap
        return np.full(len(file), -1)
    return combined_codes([codes, pd.Series(codes).groupby([file, codes]).cumcount().to_numpy()])


def _repeats(codes: np.ndarray, file: np.ndarray) -> float:
    """The share of rows whose code an earlier row of the same file has."""
    within = combined_codes([codes, file])
    return (np.count_nonzero(within >= 0) - within.max() - 1) / len(within)


def _pairs(codes: np.ndarray, file: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose code an earlier file has too, and for each the first row with that code."""
    first = first_of_equals(codes)
    later = np.flatnonzero((codes >= 0) & (file[first] < file))
    return later, first[later]


def _differs(column: Column, later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    new, old, gaps = column.values[later], column.values[earlier], column.gaps
    same = np.isclose(new, old, rtol=1e-9, atol=0) if column.kind is Kind.NUMBER else new == old
    return ~(same | gaps[later] | gaps[earlier])


def _merged(column: Column, later: np.ndarray, earlier: np.ndarray) -> Column:
    """The column without the later rows, whose values take the place of the earlier ones."""
    values, given = column.values.copy(), ~column.gaps[later]
    values[earlier[given]] = values[later[given]]
    kept = np.ones(len(values), dtype=bool)
    kept[later] = False
    places, filled = np.cumsum(kept) - 1, set(earlier[given].tolist())
    unreadable = {
        int(places[row]): words for row, words in column.unreadable.items() if kept[row] and row not in filled
    }
    return replace(column, values=values[kept], unreadable=unreadable)
