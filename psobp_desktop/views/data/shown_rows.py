"""Which rows of a table are shown, and in what order. It changes nothing that a model is made from."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, Table
from psobp_desktop.features.columns.outliers import Outliers
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part


class Subset(Enum):
    """A kind of rows, with its name on screen."""

    ALL = text("All rows")
    USED = text("Rows used")
    LEFT_OUT = text("Rows left out")
    OUTLIERS = text("Rows with outliers")
    CHOSEN = text("Selected rows")


@dataclass(frozen=True)
class RowQuery:
    """A kind of rows, filters that they must pass, and a column to sort them by."""

    subset: Subset = Subset.ALL
    filters: tuple[Rule, ...] = ()
    sorted_by: str | None = None
    descending: bool = False

    def sorted_next(self, name: str) -> "RowQuery":
        """The query after a click on a column's title: ascending, descending, then the file's order."""
        if name != self.sorted_by:
            return replace(self, sorted_by=name, descending=False)
        return replace(self, sorted_by=None if self.descending else name, descending=not self.descending)

    def fitted(self, before: Table, table: Table) -> "RowQuery":
        """The query without what rests on a column that is gone, or now holds another kind of value."""
        same = {c.name for c in table.columns if c.name in before.names and before[c.name].kind is c.kind}
        return RowQuery(
            Subset.ALL if self.subset is Subset.CHOSEN else self.subset,
            tuple(rule for rule in self.filters if rule.column in same),
            self.sorted_by if self.sorted_by in same else None,
            self.descending,
        )

    def rows(
        self, table: Table, parts: np.ndarray | None, outliers: Outliers, chosen: np.ndarray
    ) -> np.ndarray:
        """The table's rows to show, from the top. Without `parts`, no row is used."""
        shown = np.full(len(table), self.subset in (Subset.ALL, Subset.LEFT_OUT))
        if self.subset is Subset.CHOSEN:
            shown[chosen] = True
        elif self.subset is Subset.OUTLIERS:
            for rows in outliers.values():
                shown[rows] = True
        elif self.subset is not Subset.ALL and parts is not None:
            shown = (parts == Part.LEFT_OUT) == (self.subset is Subset.LEFT_OUT)
        for rule in self.filters:
            shown &= ~rule.broken_by(table[rule.column])
            if rule.sign != "!=":
                shown &= ~table[rule.column].gaps
        rows = np.flatnonzero(shown)
        return rows if self.sorted_by is None else _sorted(rows, table[self.sorted_by], self.descending)


def shown_parts(selection: Selection) -> np.ndarray:
    """What each row is used for. A cross-validated model learns from its validation rows too."""
    parts = selection.parts
    return np.where(parts == Part.VALIDATION, Part.TRAINING, parts) if selection.folds else parts


def _sorted(rows: np.ndarray, column: Column, descending: bool) -> np.ndarray:
    """The rows by their values, with gaps last. Equal values keep the file's order."""
    import pandas as pd

    gaps = column.gaps[rows]
    keys = column.values[rows[~gaps]]
    if keys.dtype == object:
        keys = pd.factorize(keys, sort=True)[0]
    elif keys.dtype.kind == "M":
        keys = keys.view(np.int64)
    return np.concatenate([rows[~gaps][np.argsort(-keys if descending else keys, kind="stable")], rows[gaps]])
