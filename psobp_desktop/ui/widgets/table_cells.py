"""A table that was read, as cells."""

import numpy as np

from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.ui.widgets.cell_model import CellModel

_SAMPLED_ROWS = 500
_POWERS = 10.0 ** np.arange(7)  # up to six decimals
_MILLISECONDS = {"D": 86_400_000, "m": 60_000, "s": 1000, "ms": 1}


class TableCells(CellModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: list[Column] = []
        self.order: np.ndarray | None = None  # the table's rows as they are shown; None: all, as they are
        self._formats: dict[int, str] = {}
        self._written: dict[str, np.ndarray] = {}

    def show_table(self, table: Table | None, keep_place: bool = False) -> None:
        """Show a table. With `keep_place`, one of the same shape leaves the selection and an editor alone."""
        self.columns, self._formats = table.columns if table else [], {}
        self.order = None
        # A column that was converted to the model's unit is shown in that unit.
        written = (own for own in (table.written if table else ()) if own.is_number is None)
        units = {column.name: column.spec.unit for column in self.columns if column.kind is not Kind.TIME}
        self._written = {own.column: own.texts for own in written if units.get(own.column) == own.unit}
        shape = [" ".join(labelled(column.spec).split()) for column in self.columns], len(table or ())
        if not keep_place or shape != (self.headers, self.row_count):
            self.reshape(*shape)

    def row_at(self, line: int) -> int:
        """The table's row that is shown on that line."""
        return line if self.order is None else int(self.order[line])

    def is_number(self, column: int) -> bool:
        return self.columns[column].kind is Kind.NUMBER

    def is_gap(self, row: int, column: int) -> bool:
        value = self.columns[column].values[self.row_at(row)]
        return value is None or bool(value != value)

    def cell(self, row: int, column: int) -> str:
        source = self.columns[column]
        if row < len(written := self._written.get(source.name, ())):
            return str(written[row])
        if self.is_gap(row, column):
            return source.unreadable.get(self.row_at(row), "")
        value = source.values[self.row_at(row)]
        if source.kind not in (Kind.NUMBER, Kind.TIME):
            return str(value)
        if column not in self._formats:
            self._formats[column] = _common_format(source)
        if source.kind is Kind.TIME:
            return str(value.astype(f"datetime64[{self._formats[column]}]")).replace("T", " ")
        shown = format(value, self._formats[column]).removesuffix(".")
        return shown if abs(float(shown) - value) <= 1e-6 * abs(value) else plain(value)

    def wash(self, row: int, column: int) -> str | None:
        return "caution_wash" if self.is_gap(row, column) else None


def _common_format(column: Column) -> str:
    """The same decimals, or the same unit of time, for a whole column, so that it lines up."""
    values = column.values if column.kind is Kind.TIME else column.values[:_SAMPLED_ROWS]
    values = values[~np.isnan(values)]
    if column.kind is Kind.TIME:
        ticks = values.view(np.int64)  # casting a million times to each unit would hold the window up
        return next(unit for unit, size in _MILLISECONDS.items() if (ticks // size * size == ticks).all())
    if len(values) and np.abs(values).max() < 1e12:
        scaled = np.outer(_POWERS, values)
        whole = (np.abs(scaled - np.rint(scaled)) <= 1e-9 * np.abs(scaled)).all(axis=1)
        if whole.any():
            return f".{whole.argmax()}f"
    return "#.7g"
