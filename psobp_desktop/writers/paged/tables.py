"""A `Grid` fitted to the width of a page. A figure is never broken: a wide grid becomes several tables."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.views.colours import MUTED, NAVY, PALE, TONE_FILLS, WHITE
from psobp_desktop.views.document import Cell, Grid, cell_text
from psobp_desktop.writers.paged.lettering import Face, Lettering

PADDING = 4  # at each side of a cell
SIGNING_HEIGHT = 26
TYPE_SIZE = 8

_NARROWEST_TEXT, _NARROWEST_HEADER = 80, 50  # that wrap
_LONGEST_CELL = 300  # characters, so that a row always fits a page
_SLACK = 1.04  # Word sets the text in another font
_SHORT = 14  # rows, of a table that is not split between pages


@dataclass(frozen=True)
class PrintedRow:
    """The texts of a printed row, with their type and its background."""

    cells: list[str]
    faces: list[Face]
    fill: str | None


@dataclass(frozen=True)
class FittedGrid:
    """A grid, or some of its columns, with widths that fill the page."""

    header: PrintedRow | None
    rows: list[PrintedRow]
    widths: list[float]
    to_the_right: list[bool]
    to_sign: bool

    @property
    def kept_rows(self) -> int:
        """The number of rows that must stand on the page where the table starts."""
        return len(self.rows) if len(self.rows) <= _SHORT else 3


def tables_of(grid: Grid, lettering: Lettering, width: float) -> list[FittedGrid]:
    """A grid as one or more tables that fit `width`; in smaller type, where that saves a table."""
    tables = _tables(grid, lettering, width, TYPE_SIZE) if grid.rows else []
    return min(tables, _tables(grid, lettering, width, TYPE_SIZE - 1), key=len) if len(tables) > 1 else tables


def _tables(grid: Grid, lettering: Lettering, width: float, size: int) -> list[FittedGrid]:
    count, figures = len(grid.rows[0]), grid.figure_columns
    header = (
        PrintedRow([*map(_shown, grid.header)], [Face(size, WHITE, bold=True)] * count, NAVY)
        if grid.header
        else None
    )
    rows = [_row(grid, index, size) for index in range(len(grid.rows))]
    least, preferred = np.array([_needs(header, rows, c, figures[c], lettering) for c in range(count)]).T
    if grid.to_sign:
        preferred[:] = width
    elif count == 2 and not header and preferred[0] <= width * 0.3:  # lists of names and values line up
        least[0] = preferred[0] = width * 0.3
        preferred[1] = width
    return [
        FittedGrid(
            header and _part(header, columns),
            [_part(row, columns) for row in rows],
            _widths(least[columns], preferred[columns], width),
            [figures[column] for column in columns],
            grid.to_sign,
        )
        for columns in _column_groups(least, width)
    ]


def _shown(cell: Cell) -> str:
    words = cell_text(cell)
    words = words if words.count("\n") <= 2 else " ".join(words.split())
    return words if len(words) <= _LONGEST_CELL else words[:_LONGEST_CELL] + "…"


def _row(grid: Grid, index: int, size: int) -> PrintedRow:
    cells, strong = [*map(_shown, grid.rows[index])], index in grid.strong_rows
    faces = [Face(size, bold=strong)] * len(cells)
    if not grid.header:
        faces[0] = Face(size, MUTED)
    return PrintedRow(
        cells, faces, PALE if strong else TONE_FILLS[grid.tones[index]] if index in grid.tones else None
    )


def _part(row: PrintedRow, columns: list[int]) -> PrintedRow:
    return PrintedRow([row.cells[c] for c in columns], [row.faces[c] for c in columns], row.fill)


def _needs(
    header: PrintedRow | None, rows: list[PrintedRow], column: int, figures: bool, lettering: Lettering
) -> list[float]:
    """The least width of a column, and the width at which nothing in it wraps."""
    cells = {(row.cells[column], row.faces[column]) for row in rows}
    body = max(lettering.width(words, face) for words, face in cells)
    name, face = (header.cells[column], header.faces[column]) if header else ("", Face(TYPE_SIZE))
    whole, word = (
        max((lettering.width(part, face) for part in name.split(at)), default=0) for at in ("\n", None)
    )
    least = max(body if figures else min(body, _NARROWEST_TEXT), min(word, _NARROWEST_HEADER))
    return [size * _SLACK + 2 * PADDING + 1 for size in (least, max(body, whole))]


def _column_groups(least: np.ndarray, width: float) -> list[list[int]]:
    """The columns of each table. Each starts with the first column, which names the rows."""
    groups = [[0]]
    for column in range(1, len(least)):
        if len(groups[-1]) > 1 and least[groups[-1]].sum() + least[column] > width:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _widths(least: np.ndarray, preferred: np.ndarray, width: float) -> list[float]:
    """Column widths that add up to `width`. The widest columns give way first."""
    caps = np.arange(width, -1, -1)[:, None]
    tried = np.maximum(least, np.minimum(preferred, caps))
    widths = tried[min(np.count_nonzero(tried.sum(axis=1) > width), len(tried) - 1)]
    return (widths * width / widths.sum()).tolist()
