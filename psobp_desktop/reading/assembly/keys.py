"""The columns by which the rows of two tables meet: a time, and keys such as the line or the heat number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.names import find_column, label_of, require_columns
from psobp_desktop.core.numerals import NO_VALUE
from psobp_desktop.core.table import Column, Kind, Table, taken, value_codes
from psobp_desktop.core.times import main_time_column, moments

_ROWS_OF_A_BATCH = 5  # at most, on average, among the joined rows; a key with more names a series
_MOST_SERIES = 200


class NoMatch(UserError):
    """The error that no joined row meets a row of the table. One of its `columns` may do as a key."""

    def __init__(self, message: Text, table: Table) -> None:
        super().__init__(message)
        self.columns = [c.name for c in table.columns if not c.joined and (is_label(c) or is_whole(c))]
        self.place = 0  # of the joined source, among the table's sources


@dataclass(frozen=True)
class Key:
    """A column of each table, with a code for each row that is equal where their values are; -1 for a gap."""

    column: Column
    other: Column
    codes: np.ndarray
    other_codes: np.ndarray

    @classmethod
    def of(cls, column: Column, other: Column) -> "Key":
        import pandas as pd

        numbers: dict[object, int] = {}

        def coded(own: Column) -> np.ndarray:
            codes, values = pd.factorize(own.values)
            known = [numbers.setdefault(label_of(value), len(numbers)) for value in values]
            return np.array([*known, -1])[codes]

        return cls(column, other, coded(column), coded(other))

    @property
    def shared(self) -> float:
        """The share of values that both have, among those of the table that has fewer."""
        own, others = (np.unique(codes[codes >= 0]) for codes in (self.codes, self.other_codes))
        return len(np.intersect1d(own, others)) / max(1, min(len(own), len(others)))


def is_label(column: Column) -> bool:
    return column.kind in (Kind.CATEGORY, Kind.TEXT)


def is_whole(column: Column) -> bool:
    return column.kind is Kind.NUMBER and not (np.abs(column.values - np.rint(column.values)) > 0).any()


def time_column_of(table: Table) -> Column | None:
    """The column that orders the rows. A short table may have only one time in it."""
    dated = (c for c in table.columns if c.kind is Kind.TIME and not c.joined and not c.gaps.all())
    found = main_time_column(table)
    return found if found and not found.joined else next(dated, None)


def shown_value(column: Column, row: int) -> str:
    if column.gaps[row]:
        return NO_VALUE
    if column.kind is Kind.TIME:
        spelt = str(column.values[row].astype("M8[s]")).replace("T", " ")
        return spelt.removesuffix(":00").removesuffix(" 00:00")
    return label_of(column.values[row])


def combined_codes(codes: Sequence[np.ndarray]) -> np.ndarray:
    """One code from 0 up for each combination; -1 where any of them is -1."""
    import pandas as pd

    known = np.logical_and.reduce([own >= 0 for own in codes])
    combined = np.zeros(np.count_nonzero(known), dtype=np.int64)
    for own in codes:
        combined = pd.factorize(combined * (own.max(initial=0) + 1) + own[known])[0]
    result = np.full(len(known), -1)
    result[known] = combined
    return result


def key_codes(keys: Sequence[Key], table: Table, other: Table) -> tuple[np.ndarray, np.ndarray]:
    """For the rows of each table, one code for all keys together. Without keys, all rows have the same."""
    nothing = np.zeros(len(table) + len(other), dtype=int)
    codes = combined_codes([nothing, *(np.r_[key.codes, key.other_codes] for key in keys)])
    return codes[: len(table)], codes[len(table) :]


def distinct(codes: np.ndarray) -> int:
    """The number of different codes, gaps apart."""
    return len(np.unique(codes[codes >= 0]))


def names_batches(codes: np.ndarray) -> bool:
    """Whether the joined rows' key names many batches, such as heats, and not a few series, such as lines."""
    count = distinct(codes)
    return count > _MOST_SERIES or (count > _ROWS_OF_A_BATCH and count * _ROWS_OF_A_BATCH >= len(codes))


def named_keys(table: Table, other: Table, names: Sequence[str]) -> list[Key]:
    """The keys that the user named. In the other table, one may go by another name."""
    keys = []
    for column in require_columns(table, names):
        match = find_column(other, column.name)
        if (key := Key.of(column, match) if match else _by_content(column, other.columns)) is None:
            raise UserError(
                text("{name} has no column {key} to join by.", name=other.source, key=column.name)
            )
        _require_comparable(key, other.source)
        keys.append(key)
    return keys


def _require_comparable(key: Key, source: str) -> None:
    """Refuse a key whose reading has changed which rows are equal."""
    if (key.column.kind is Kind.TIME) != (key.other.kind is Kind.TIME):
        raise UserError(
            text(
                "The key {key} is read as a time in only one of the two files. Read it as text in both "
                "(--kind COL=text, and --with kind=COL=text).",
                key=key.column.name,
            )
        )
    if key.other.kind is Kind.NUMBER:
        values, counts = np.unique(key.other.values[~key.other.gaps], return_counts=True)
        repeated = values[(counts > 1) & (values % 1 > 0)]
        if 0 < len(repeated) < len(values) / 2:
            raise UserError(
                text(
                    "The key {key} is a number, so {value} and {value}0 are the same, and {name} has several "
                    "such rows. Write the key with a letter in both files, such as L{value}.",
                    key=key.column.name,
                    value=label_of(repeated[0]),
                    name=source,
                )
            )


def _by_content(column: Column, others: Sequence[Column]) -> Key | None:
    """The key with that one of the other columns which holds the same values."""
    keys = (Key.of(column, other) for other in others if is_label(other) or is_whole(other))
    best = max(keys, key=lambda key: (key.shared, distinct(key.other_codes)), default=None)
    return best if best and best.shared > 0.8 else None


def found_keys(table: Table, other: Table, times: tuple[Column, Column] | None) -> list[Key]:
    """The shared columns without which rows would meet the wrong rows. `times` are those of both tables."""
    candidates = sorted(possible_keys(table, other), key=lambda key: -distinct(key.other_codes))
    if times is None:
        keys = _telling_apart(candidates, np.zeros(len(other), dtype=int), of_other=True)
        return keys if distinct(key_codes(keys, table, other)[1]) * _ROWS_OF_A_BATCH >= len(other) else []
    batches = [key for key in candidates if names_batches(key.other_codes) and _keeps_pace(key, *times)]
    if batches:
        rest = [key for key in candidates if key is not batches[0] and is_label(key.column)]
        return [batches[0], *_telling_apart(rest, batches[0].other_codes, of_other=True)]
    series = [key for key in candidates[::-1] if distinct(key.codes) <= _MOST_SERIES]
    series.sort(key=lambda key: -distinct(combined_codes([value_codes(times[0]), key.codes])))
    keys = _telling_apart(series, value_codes(times[0]))
    keys = keys or [key for key in series if _alternates(key, times[0])][:1]
    # The log of one line must not meet the results of all lines.
    return [*keys, *(key for key in series if distinct(key.codes) == 1 < distinct(key.other_codes))]


def possible_keys(table: Table, other: Table) -> list[Key]:
    """The columns of labels or whole numbers that both tables have, largely with the same values."""
    unnamed = [column for column in other.columns if is_label(column) and not find_column(table, column.name)]
    keys = []
    for column in table.columns:
        if column.joined or not (is_label(column) or is_whole(column)):
            continue
        if match := find_column(other, column.name):
            keys.append(Key.of(column, match))
        elif is_label(column) and (key := _by_content(column, unnamed)):
            keys.append(key)
    return [key for key in keys if key.shared >= 0.5]


def _telling_apart(candidates: Sequence[Key], codes: np.ndarray, of_other: bool = False) -> list[Key]:
    """Those candidates that, one after the other, part a good share of the rows with equal codes."""
    keys = list[Key]()
    for key in candidates:
        finer = combined_codes([codes, key.other_codes if of_other else key.codes])
        if distinct(finer) > 1.2 * distinct(codes) or (len(codes) == 1 and not keys):
            keys.append(key)
            codes = finer
    return keys


def _keeps_pace(key: Key, times: Column, other_times: Column) -> bool:
    """Whether rows with the same key are near in time. Each file's own serial numbers drift apart."""
    last = np.full(max(key.codes.max(), key.other_codes.max()) + 1, np.nan)
    np.fmax.at(last, key.codes[key.codes >= 0], moments(times)[key.codes >= 0])
    lags = moments(other_times) - taken(last, key.other_codes)
    known = ~np.isnan(lags)
    if not known.any() or distinct(key.codes) <= _ROWS_OF_A_BATCH:
        return False
    spread = np.subtract(*np.quantile(lags[known], [0.75, 0.25]))
    return bool(spread <= 0.1 * np.ptp(moments(other_times)[known]))


def _alternates(key: Key, times: Column) -> bool:
    """Whether the labels take turns, as lines that are logged one after the other. A grade or shift lasts."""
    codes = key.codes[np.argsort(moments(times), kind="stable")]
    return is_label(key.column) and bool(np.mean(codes[1:] != codes[:-1]) > 0.4)
