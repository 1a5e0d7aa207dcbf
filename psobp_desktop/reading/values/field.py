"""A named column of cells on its way to a typed column."""

import re
from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.reading.raw_cells import Cells
from psobp_desktop.reading.spelling import BLANK

TIME_NAME = re.compile(
    r"(\w+[ _])?(date|datum)|date[ _/]?time|time[ _]?stamp|time|zeit|.*日期|时间|时间戳|时刻|日期时间",
    re.IGNORECASE,
)
RATIO_NAME = re.compile(r"ratio\b|比", re.IGNORECASE)  # under it, 1:20 is no time


@dataclass(eq=False)
class Field:
    """A column's name, unit and raw cells, with what is already known of it."""

    name: str
    unit: str
    cells: Cells
    spec: ColumnSpec | None = None  # the model's, when predicting
    kind: Kind | None = None  # if the model or the user has fixed it
    percent: np.ndarray | None = None  # the cells that a workbook shows in percent
    clock: np.ndarray | None = None  # times of day from a second column

    def picked(self, rows: np.ndarray, blank: np.ndarray | None = None) -> "Field":
        """A copy with these rows, whose cells are emptied where the mask `blank` says so."""
        cells = self.cells[rows]
        if blank is not None:
            cells.numbers[blank], cells.codes[blank], cells.types[blank] = np.nan, 0, BLANK
        percent, clock = (None if own is None else own[rows] for own in (self.percent, self.clock))
        return replace(self, cells=cells, percent=percent, clock=clock)
