"""A pandas DataFrame as a table, and the reverse. Its values are read as they would be in a file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import match_names, unique_names
from psobp_desktop.core.table import Column, ColumnSpec, Kind, ReadOptions, Table
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.raw_cells import Parted, RawCellsBuilder
from psobp_desktop.reading.reader import columns_from_fields
from psobp_desktop.reading.units import unit_of_name
from psobp_desktop.reading.values.field import Field

SOURCE = "DataFrame"
_LARGEST_EXACT = 2**53


def read_frame(frame: pd.DataFrame, options: ReadOptions, known: Sequence[ColumnSpec] = ()) -> Table:
    """The frame's rows as a table. An index that has a name or holds times comes first, as a column."""
    named = _named_columns(frame)
    if not named or not len(frame):
        raise UserError(text("The DataFrame is empty."))
    builder = RawCellsBuilder(len(frame))
    builder.add_columns([_cells(values) for _name, values in named])
    raw, units = builder.build(), frame.attrs.get("units", {})
    fields = [
        Field(name, units.get(name) or unit_of_name(name), raw.column(place))
        for place, name in enumerate(unique_names([name for name, _values in named]))
    ]
    job = Job(options, known)
    return job.table(columns_from_fields(fields, job), SOURCE)


def untouched_columns(frame: pd.DataFrame, table: Table) -> list[Column]:
    """The frame's own columns, of their own types, and then the further rows of the table read from it."""
    named, units = _named_columns(frame), frame.attrs.get("units", {})
    names = unique_names([name for name, _values in named])
    columns = []
    for name, (_label, values), place in zip(names, named, match_names(names, table.names), strict=True):
        own = values.reset_index(drop=True).reindex(range(len(table)))
        if place is not None and not table.columns[place].gaps[len(frame) :].all():  # a forecast's times
            own = pd.concat([values, pd.Series(table.columns[place].values[len(frame) :])], ignore_index=True)
        spec = ColumnSpec(name=name, kind=Kind.TEXT, unit=units.get(name, ""))
        columns.append(Column(spec, own.array))
    return columns


def _named_columns(frame: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    return [*_index_columns(frame), *((column_name(label), values) for label, values in frame.items())]


def column_name(label: object) -> str:
    """The name that a column's label gives. The levels of a MultiIndex are joined, like rows of a header."""
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(" ".join(str(part) for part in parts if part is not None).split())


def _index_columns(frame: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    levels = (frame.index.get_level_values(level) for level in range(frame.index.nlevels))
    return [
        ("time" if level.name is None else column_name(level.name), level.to_series())
        for level in levels
        if (level.name is not None or isinstance(level, pd.DatetimeIndex | pd.PeriodIndex))
        and level.name not in frame.columns
    ]


def _cells(values: pd.Series) -> Parted:
    """Plain numbers as they are, and all else as the texts that `to_csv` would write."""
    kind = values.dtype.kind
    if kind in "iu" or (kind == "f" and getattr(values.dtype, "itemsize", 0) == 8):
        numbers = values.to_numpy(float, na_value=np.nan)
        if not (np.abs(numbers) >= (np.inf if kind == "f" else _LARGEST_EXACT)).any():
            return numbers, None
    return None, values.astype("string").fillna("").tolist()


def with_words(column: Column) -> Column:
    """The column with its unreadable words among its values."""
    if not column.unreadable:
        return column
    values = pd.Series(column.values).to_numpy(object, copy=True)
    values[list(column.unreadable)] = list(column.unreadable.values())
    return Column(column.spec, values)


def frame_of(columns: Sequence[Column]) -> pd.DataFrame:
    """The columns as a DataFrame, with their units in its `attrs`."""
    frame = pd.DataFrame({column.name: column.values for column in columns})
    frame.attrs["units"] = {column.name: column.spec.unit for column in columns if column.spec.unit}
    return frame
