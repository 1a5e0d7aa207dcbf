"""The rows that the user has selected, which tables and charts share, and the table's outliers."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from psobp_desktop.core.table import Column
from psobp_desktop.features.columns.outliers import Outliers, find_outliers, with_gaps
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.tasks import TaskRunner
from psobp_desktop.views.row_names import naming_columns, row_name


class RowState(QObject):
    chosen_changed = Signal()
    outliers_changed = Signal()
    table_wanted = Signal()  # to show the chosen rows in

    def __init__(self, tasks: TaskRunner, data: DataState) -> None:
        super().__init__(tasks)
        self._tasks, self._data = tasks, data
        self.is_chosen = np.zeros(0, dtype=bool)  # a mask of the table's rows
        self.outliers: Outliers = {}
        self._naming: list[Column] | None = None
        data.table_changed.connect(self._begin_anew)
        data.recipe_changed.connect(self._forget)
        data.selection_changed.connect(self._find_outliers)

    @property
    def chosen(self) -> np.ndarray:
        return np.flatnonzero(self.is_chosen)

    @property
    def is_excluded(self) -> np.ndarray:
        return self._data.recipe.edits.excluded_rows(len(self.is_chosen))

    def choose(self, rows: np.ndarray | list[int]) -> None:
        self.is_chosen = np.zeros(len(self._data.table or ()), dtype=bool)
        self.is_chosen[rows] = True
        self.chosen_changed.emit()

    def set_excluded(self, exclude: bool, rows: np.ndarray | None = None) -> None:
        """Exclude rows, by default the chosen ones, or include them again."""
        rows = self.chosen if rows is None else rows
        self._data.set_edits(self._data.recipe.edits.excluding(rows, len(self.is_chosen), exclude))

    def blank_outliers(self) -> None:
        if self._data.table:
            self._data.set_edits(with_gaps(self._data.recipe.edits, self._data.table, self.outliers))

    def name(self, row: int) -> str:
        assert self._data.table is not None
        if self._naming is None:
            self._naming = naming_columns(self._data.table, self._data.recipe.roles)
        return row_name(self._naming, row)

    def _begin_anew(self) -> None:
        self._forget()
        self.choose([])

    def _forget(self) -> None:
        self._naming = None
        self._tasks.drop("outliers")
        self._keep_outliers({})

    def _find_outliers(self) -> None:
        table, roles, selection = self._data.table, self._data.recipe.roles, self._data.selection
        if table and selection:
            self._tasks.start(
                "outliers", None, lambda _stop: find_outliers(table, roles, selection), self._keep_outliers
            )

    def _keep_outliers(self, outliers: Outliers) -> None:
        if outliers or self.outliers:
            self.outliers = outliers
            self.outliers_changed.emit()
