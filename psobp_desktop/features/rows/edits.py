"""What the user did to one table by hand. It follows its own rows, and never touches new ones."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, Table
from psobp_desktop.features.formulas import FormulaColumn
from psobp_desktop.reading.typed import parse_value, typed_column


class Correction(msgspec.Struct, frozen=True):
    """What was typed into one cell."""

    row: int
    column: str
    typed: str

    @property
    def words(self) -> Finding:
        return finding("correction", row=self.row + 1, name=ColumnName(self.column), value=self.typed)


class ManualEdits(msgspec.Struct, frozen=True, kw_only=True):
    """The corrected cells and the excluded rows of one table."""

    corrections: tuple[Correction, ...] = ()
    excluded: tuple[tuple[int, int], ...] = ()  # runs of rows: the first, and the one after the last
    hard_test_rows: tuple[int, ...] = ()  # excluded or changed after a run had missed them by much

    def excluded_rows(self, count: int) -> np.ndarray:
        mask = np.zeros(count, dtype=bool)
        for start, stop in self.excluded:
            mask[start:stop] = True
        return mask

    def excluding(self, rows: np.ndarray, count: int, exclude: bool = True) -> "ManualEdits":
        mask = self.excluded_rows(count)
        mask[rows] = exclude
        return msgspec.structs.replace(self, excluded=_runs_of(np.flatnonzero(mask)))

    def correcting(self, column: Column, rows: Sequence[int], typed: str) -> "ManualEdits":
        """These edits with the rows' cells set to what was typed. A blank makes a gap."""
        if isinstance(column, FormulaColumn):
            raise UserError(text("{name} is a formula. Correct the cells that it reads.", name=column.name))
        if typed.strip():
            parse_value(column.spec, typed, gap_codes=True)  # refuses what cannot be read
        anew = set(rows)
        kept = (old for old in self.corrections if old.column != column.name or old.row not in anew)
        return msgspec.structs.replace(
            self, corrections=(*kept, *(Correction(row, column.name, typed) for row in rows))
        )

    def applied_to(self, table: Table) -> Table:
        if any(correction.row >= len(table) for correction in self.corrections):
            raise UserError(text("The corrected cells belong to a longer table."))
        by_column: dict[str, list[Correction]] = {}
        for correction in self.corrections:
            by_column.setdefault(correction.column, []).append(correction)
        columns = [_corrected(c, by_column[c.name]) if c.name in by_column else c for c in table.columns]
        return replace(table, columns=columns)

    def described(self) -> list[Finding]:
        lines = []
        if self.corrections:
            cells = listed(correction.words for correction in self.corrections)
            lines.append(finding("cells_corrected", cells=cells))
        if self.excluded:
            lines.append(finding("rows_excluded", rows=listed(_spelt(self.excluded), most=12)))
        return lines


def row_ranges(rows: np.ndarray) -> list[str]:
    """Rows as the user counts them, with neighbours as one range: "3", "7–12"."""
    return _spelt(_runs_of(np.sort(rows)))


def _runs_of(rows: np.ndarray) -> tuple[tuple[int, int], ...]:
    """The first row, and the one after the last, of each run of neighbours in the sorted `rows`."""
    starts, stops = rows[np.diff(rows, prepend=-2) > 1], rows[np.diff(rows, append=np.inf) > 1] + 1
    return tuple(zip(starts.tolist(), stops.tolist(), strict=True))


def _spelt(runs: tuple[tuple[int, int], ...]) -> list[str]:
    return [str(stop) if stop == start + 1 else f"{start + 1}–{stop}" for start, stop in runs]


def _corrected(column: Column, corrections: list[Correction]) -> Column:
    rows, values = [correction.row for correction in corrections], column.values.copy()
    values[rows] = typed_column(column.spec, [correction.typed for correction in corrections]).values
    unreadable = {row: column.unreadable[row] for row in column.unreadable.keys() - set(rows)}
    return replace(column, values=values, unreadable=unreadable)
