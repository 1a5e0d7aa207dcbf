"""Finding the rows of a table again after its source has changed."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.columns.unusable_columns import why_unusable
from psobp_desktop.features.rows.hashes import row_hashes

GONE = -1


@dataclass(frozen=True)
class ColumnPair:
    """One column as it was and as it is, with a hash of each cell."""

    before: Column
    now: Column
    old: np.ndarray  # (rows before,)
    new: np.ndarray  # (rows now,)

    @classmethod
    def of(cls, before: Column, now: Column) -> "ColumnPair":
        codes = [*before.spec.gap_codes, *now.spec.gap_codes]
        return cls(before, now, _cell_hashes(before, codes), _cell_hashes(now, codes))

    @property
    def identifies(self) -> bool:
        """Whether it can tell a row. Lab results come late, and another reading gives other values."""
        old, new = self.before.spec, self.now.spec
        readings = ((old.decimal, new.decimal), (old.date_order, new.date_order))
        return not self.before.joined and not any(then and now and then != now for then, now in readings)


def _cell_hashes(column: Column, gap_codes: list[float]) -> np.ndarray:
    values = column.values
    if column.kind is Kind.NUMBER:  # a gap code is the same cell whether or not it was known as one
        values = np.where(np.isnan(values) | np.isin(values, gap_codes), np.nan, values + 0.0)
    return row_hashes([values], len(values))


def matched_rows(pairs: list[ColumnPair], old_count: int, new_count: int) -> np.ndarray:
    """For each old row, its place among the new ones, or GONE. No two get the same place.

    A row is found by all its values; else by its time or ID; else by its place between rows that were found.
    """
    places = np.full(old_count, GONE)
    pairs = [pair for pair in pairs if pair.identifies]
    if not (pairs and old_count and new_count):
        return places
    _match(places, pairs, new_count)
    if (places == GONE).any():
        pairs = [pair for pair in pairs if not _is_renumbered(pair)] or pairs
        _match(places, pairs, new_count)
        keys = [pair for pair in pairs if pair.before.kind in (Kind.TIME, Kind.TEXT) and _is_key(pair)]
        if keys:
            _match_by_key(places, keys[0], pairs, new_count)
        else:
            _match_in_place(places, pairs, new_count)
    return places


def _match(places: np.ndarray, pairs: list[ColumnPair], new_count: int) -> None:
    """Give the rows without a place that of a free row with the same cells."""
    old, new = np.flatnonzero(places == GONE), np.flatnonzero(_free(places, new_count))
    wanted = row_hashes((pair.old[old] for pair in pairs), len(old))
    found = paired_off(wanted, row_hashes((pair.new[new] for pair in pairs), len(new)))
    places[old[found >= 0]] = new[found[found >= 0]]


def paired_off(wanted: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """For each wanted hash, its place among the offered, or -1. Equal ones pair off in order."""
    import pandas as pd

    return pd.Index(_numbered(offered)).get_indexer(pd.Index(_numbered(wanted)))


def _numbered(hashes: np.ndarray) -> np.ndarray:
    """The hashes made unique, by adding to each the number of equal ones before it."""
    import pandas as pd

    return hashes + pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy(np.uint64)


def _free(places: np.ndarray, new_count: int) -> np.ndarray:
    free = np.ones(new_count, dtype=bool)
    free[places[places != GONE]] = False
    return free


def _is_renumbered(pair: ColumnPair) -> bool:
    """Whether it is a row counter that starts anew in every export."""
    before, now = pair.before, pair.now
    return before.kind is Kind.NUMBER and bool(why_unusable(before)) and before.values[0] == now.values[0]


def _is_key(pair: ColumnPair) -> bool:
    import pandas as pd

    return pd.Index(pair.old).is_unique and pd.Index(pair.new).is_unique


def _match_by_key(places: np.ndarray, key: ColumnPair, pairs: list[ColumnPair], new_count: int) -> None:
    """Place rows by their time or ID. An ID may start anew in each export, so it needs the cells' support."""
    old = np.flatnonzero(places == GONE)
    _match(places, [key], new_count)
    if key.before.kind is Kind.TEXT:
        places[old[~_mostly_same(pairs, old, places[old])]] = GONE


def _mostly_same(pairs: list[ColumnPair], old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """For each of the old rows, whether more than half of its cells are those of its new row."""
    return 2 * np.sum([pair.old[old] == pair.new[new] for pair in pairs], axis=0) > len(pairs)


def _match_in_place(places: np.ndarray, pairs: list[ColumnPair], new_count: int) -> None:
    """Place each stretch of rows that stands where it stood, if each row kept its time and most cells."""
    rows = np.arange(len(places))
    anchors = np.maximum.accumulate(np.where(places == GONE, -1, rows))  # the last row above with a place
    old, anchors = rows[places == GONE], anchors[places == GONE]
    new = old + np.where(anchors < 0, 0, places[anchors] - anchors)
    fits = new < new_count
    new = np.minimum(new, new_count - 1)
    fits &= _free(places, new_count)[new] & _mostly_same(pairs, old, new)
    for pair in pairs:
        if pair.before.kind is Kind.TIME:
            fits &= pair.old[old] == pair.new[new]
    whole = ~np.isin(anchors, anchors[~fits])
    places[old[whole]] = new[whole]
