"""What reading produces: typed columns, and an account of how they were read."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import ClassVar, Literal

import msgspec
import numpy as np

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.language import Text
from psobp_desktop.core.written import Written


class Kind(StrEnum):
    """The type of a column's values."""

    NUMBER = "number"
    TIME = "time"
    CATEGORY = "category"
    TEXT = "text"


Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The user's reading choices. None means: work it out from the file."""

    sheet: str | None = None
    header_rows: int | None = None  # all rows above the data, titles and units too
    cell_range: str | None = None  # "B2:D57", "B2:D" or "B:D", header included
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of spaces
    decimal: Mark | None = None
    date_order: DateOrder | None = None
    zone: int | None = None  # the clock that times are read on, in minutes east of UTC
    gap_codes: tuple[float, ...] | None = None
    transpose: bool | None = None
    pivot: bool | None = None  # one column for each tag of a (tag, time, value) list
    merge_spellings: bool | None = None  # "gas" and "Gas" as one label
    convert_units: bool | None = None  # False: numbers are taken as they are, whatever their unit
    kinds: dict[str, Kind] = {}
    keep_cells: bool = False  # also keep each cell as it is written, which takes time and memory

    UNSTORED: ClassVar = ("keep_cells",)


class ColumnSpec(msgspec.Struct, frozen=True, kw_only=True):
    """What a model remembers of a column, so that one pasted row reads as it would in a batch."""

    name: str
    kind: Kind
    unit: str = ""
    gap_codes: tuple[float, ...] = ()
    percent: bool = False  # its cells were written like "12%"; the values are 0.12
    decimal: Mark | None = None  # settles a lone "1,234"
    date_order: DateOrder | None = None  # settles a lone 03/02/2020
    zone: int | None = None  # the clock of its times, in minutes east of UTC, if that is known
    late_midnight: bool = False  # midnight was written as the end of a day
    largest: float | None = None  # in size; tells whether a typed "12%" is 12 or 0.12
    lowest: float | None = None  # tells a gap code, and whether "ND" can be a low value


@dataclass(frozen=True)
class Column:
    """One column's values, with its name, kind and unit."""

    spec: ColumnSpec
    # By kind: float64 with NaN; datetime64[ms] with NaT; or objects, each a str or None.
    values: np.ndarray
    # Row -> the cell's text, where a gap stands for words ("Bad", "#N/A") and not for a blank.
    unreadable: dict[int, str] = field(default_factory=dict)
    joined: int = 0  # which join it came from, counted from 1; 0 for the table's own columns
    held: np.ndarray | None = None  # of a joined column: on each row, the last value that was known then

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def kind(self) -> Kind:
        return self.spec.kind

    @property
    def gaps(self) -> np.ndarray:
        if self.values.dtype == object:
            gaps = ~self.values.astype(bool)  # several times as quick as comparing every text
            gaps[gaps] = np.equal(self.values[gaps], np.array(None))
            return gaps
        return np.isnan(self.values)

    @cached_property
    def gap_count(self) -> int:
        return int(np.count_nonzero(self.gaps))

    def has_values_of(self, other: "Column") -> bool:
        """Whether both are of one kind, and have the same value or a gap on every row."""
        equal_nan = self.values.dtype != object
        return self.kind is other.kind and np.array_equal(self.values, other.values, equal_nan=equal_nan)


@dataclass(frozen=True)
class Question:
    """A doubt that only the user can settle. The first choice is the reading that was made."""

    cause: Text
    choices: tuple[tuple[Text, ReadOptions], ...]
    # The columns whose values are wrong if the first choice is. No script may use them unanswered.
    at_stake: tuple[str, ...] = ()
    place: int = 0  # of the source that it is about, among a table's sources


class JoinRule(msgspec.Struct, frozen=True, kw_only=True):
    """How the rows of a joined source are matched. None means: work it out from the two tables."""

    key: tuple[str, ...] | None = None  # columns whose values must agree, such as the heat number
    by_time: bool | None = None
    age: float | None = None  # seconds for which an input holds its last value


class JoinPlan(msgspec.Struct, frozen=True, kw_only=True):
    """What a model remembers of a join, to repeat it on new data."""

    rule: JoinRule
    columns: tuple[str, ...]
    options: ReadOptions = msgspec.field(default_factory=ReadOptions)  # as chosen, with the sheet
    same_workbook: bool = False  # as the rows


class PartReport(msgspec.Struct, frozen=True, kw_only=True):
    """How a file or folder that gives rows was read."""

    sheets: tuple[str, ...]
    options: ReadOptions
    files: int
    rows: int


class JoinReport(msgspec.Struct, frozen=True, kw_only=True):
    """How a joined source was read, and what matched."""

    plan: JoinPlan
    source: str
    sheets: tuple[str, ...]
    options: ReadOptions
    shared: tuple[str, ...]  # the columns that could be its key
    matched: int  # of its `total` rows
    total: int
    covered: int  # the table's rows on which one of its values holds
    unmatched: tuple[str, ...]  # the first few, by their time or key


@dataclass(frozen=True)
class Table:
    """Named columns of equal length, and how they were read."""

    columns: list[Column]  # names are unique, and rows are in the file's order
    source: str = ""  # the file's name without its folder
    sheets: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)  # as applied, with what was detected
    notices: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()
    parts: tuple[PartReport, ...] = ()  # none for a single file
    joins: tuple[JoinReport, ...] = ()
    # With `keep_cells`, and unless the rows were rearranged. It lacks the rows that a forecast adds.
    written: tuple[Written, ...] = ()

    UNSTORED: ClassVar = ("written",)

    @property
    def reports(self) -> tuple[PartReport | JoinReport, ...]:
        """One for each of its sources, in their order."""
        only = PartReport(sheets=self.sheets, options=self.options, files=1, rows=len(self))
        return (*(self.parts or [only]), *self.joins)

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def __getitem__(self, name: str) -> Column:
        return self.columns[self._places[name]]

    @property
    def names(self) -> list[str]:
        return list(self._places)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {column.name: place for place, column in enumerate(self.columns)}


def with_held(table: Table, names: Collection[str]) -> Table:
    """The table in which each named column that was joined holds its last value on every row."""
    if not any(column.held is not None and column.name in names for column in table.columns):
        return table
    columns = [
        replace(column, values=column.held, held=None)
        if column.held is not None and column.name in names
        else column
        for column in table.columns
    ]
    return replace(table, columns=columns)


def value_codes(column: Column) -> np.ndarray:
    """A number for each distinct value, in order of first appearance; -1 for a gap."""
    import pandas as pd

    return pd.factorize(column.values)[0]


def blank_values(like: np.ndarray, count: int) -> np.ndarray:
    return np.full(count, {"O": None, "M": "NaT"}.get(like.dtype.kind, np.nan), dtype=like.dtype)


def taken(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, with a gap for row -1."""
    return np.concatenate([values, blank_values(values, 1)])[rows]


def varies(column: Column) -> bool:
    values = column.values[~column.gaps]
    return len(values) > 0 and bool((values != values[0]).any())
