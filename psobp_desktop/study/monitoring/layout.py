"""How a source's rows are told apart: by time and ID, or else by their values and place."""

import re
from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b

import msgspec
import numpy as np

from psobp_desktop.core.names import find_column, label_of, require_columns
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.core.times import main_time_column
from psobp_desktop.model.model import Model
from psobp_desktop.study.monitoring.clock import wall_times
from psobp_desktop.study.monitoring.log import as_json
from psobp_desktop.study.monitoring.tables import cells_of, plain_values

# A bare "No." or 序号 is left out: it starts again in each file.
_ID_NAME = re.compile(
    r"((^|[^a-z])(id|batch|lot|sample|serial|coil|specimen)[ _-]?(no|nr|number|id|code|name)?"
    r"|(?-i:[a-z]I[Dd])|(heat|run|order|charge|part|roll)[ _-]?(no|nr|number|#)"
    r"|批[号次]|[炉卷样编单釜罐]号|[批炉]次号?)[ .#]*$",
    re.IGNORECASE,
)


class Layout(msgspec.Struct, frozen=True):
    """The columns that a series knows its rows by. They are chosen once, so that keys stay the same."""

    time_column: ColumnSpec | None = None  # dates and times, or a number that orders the rows
    label: ColumnSpec | None = None
    values: tuple[str, ...] = ()  # the inputs, which tell a row that has neither
    counts: bool = False  # its ID or time counts from the start, as the next file's may do again

    @property
    def specs(self) -> list[ColumnSpec]:
        return [spec for spec in (self.time_column, self.label) if spec]

    def times_in(self, table: Table) -> Column | None:
        """The table's column that orders its rows, if the series has one."""
        return time_column_of(table, self.time_column) if self.time_column else None


@dataclass(frozen=True)
class RowIdentity:
    """What tells each row of a table from all others. Each list or array is (rows,)."""

    keys: list[str]
    repeats: list[int]  # how many rows before it have its key
    labels: list[str | None]
    times: np.ndarray  # on this PC's clock; NaN where a row has none


def find_layout(table: Table, model: Model, id_column: str = "") -> Layout:
    derivation, used = model.derivation, {spec.name for spec in model.known_specs}
    time_column = time_column_of(table, derivation.time_column)
    if id_column:
        label: Column | None = require_columns(table, [id_column])[0]
    else:
        group = find_column(table, derivation.group.name) if derivation.group else None
        free = [c for c in table.columns if c.name not in used and c is not time_column and _may_be_id(c)]
        label = group or next((column for column in free if _ID_NAME.search(column.name)), None)
    label_spec = label.spec if label else None
    if label and label.name not in used:  # as text, 0012 keeps its zeros
        label_spec = ColumnSpec(name=label.name, kind=Kind.TEXT)
    inputs = tuple(dict.fromkeys(feed.source.name for feed in derivation.feeds))
    values = tuple(name for name in inputs if name not in {spec.name for spec in model.target_specs})
    numbers = [column.values for column in (time_column, label) if column and column.kind is Kind.NUMBER]
    is_dated = time_column is not None and time_column.kind is Kind.TIME
    counts = not is_dated and any(np.fmin.reduce(own, initial=np.inf) <= 1 for own in numbers)
    return Layout(time_column.spec if time_column else None, label_spec, values, counts)


def _may_be_id(column: Column) -> bool:
    if column.kind is Kind.NUMBER:
        return not column.spec.unit and not np.nansum(column.values % 1)
    return column.kind is not Kind.TIME


def time_column_of(table: Table, known: ColumnSpec | None) -> Column | None:
    """The column that orders the rows: the known one if the table has it."""
    dated = (column for column in table.columns if column.kind is Kind.TIME)
    return (find_column(table, known.name) if known else None) or main_time_column(table) or next(dated, None)


def identify(table: Table, layout: Layout, scope: str) -> RowIdentity:
    """The identity of each row. Rows without a time or an ID are alike only within one `scope`."""
    time_column = layout.times_in(table)
    label = find_column(table, layout.label.name) if layout.label else None
    moments, labels = _as_text(time_column, len(table)), _as_text(label, len(table))
    keys = [f"{moment or ''}|{name or ''}" for moment, name in zip(moments, labels, strict=True)]
    if nameless := [row for row, key in enumerate(keys) if key == "|" or layout.counts]:
        values = Table([column for column in table.columns if column.name in layout.values] or table.columns)
        for row, cells in zip(nameless, cells_of(values, np.array(nameless)), strict=True):
            content = as_json([scope if keys[row] == "|" else "", sorted(cells.items())])
            keys[row] += blake2b(content.encode(), digest_size=10).hexdigest()
    seen, repeats = Counter[str](), []
    for key in keys:
        repeats.append(seen[key])
        seen[key] += 1
    times = (
        wall_times(time_column)
        if time_column and time_column.kind is Kind.TIME
        else np.full(len(table), np.nan)
    )
    # Without an ID, a lab's result is known by its row's count.
    is_counted = time_column and time_column.kind is not Kind.TIME and not label
    return RowIdentity(keys, repeats, moments if is_counted else labels, times)


def _as_text(column: Column | None, count: int) -> list[str | None]:
    if column is None:
        return [None] * count
    cells = plain_values(column, np.arange(count))
    return [label_of(cell) if isinstance(cell, float) else cell for cell in cells]
