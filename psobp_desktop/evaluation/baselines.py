"""The simple predictions that a model is set against. Each has a name, under which its RMSE is stored."""

import numpy as np

from psobp_desktop.core.language import text
from psobp_desktop.core.table import Table, taken
from psobp_desktop.evaluation.by_step import LAST_VALUE, SEASONAL
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.service import last_reported
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.time_order.timeline import Timeline

MEAN, LINEAR = "mean", "linear"
STATIC = "static"  # a soft sensor's network without the correction from lab results

BASELINE_LABELS = {
    MEAN: text("RMSE of mean"),
    LINEAR: text("RMSE of line"),
    STATIC: text("RMSE uncorrected"),
    LAST_VALUE: text("RMSE of last value"),
    SEASONAL: text("RMSE of seasonal naive"),
}


def last_values(table: Table, recipe: Recipe, selection: Selection) -> np.ndarray | None:
    """The persistence baseline for every row of the table, (rows, targets); None where rows have no order.

    It is the newest measured value of the row's group that was known when the prediction was due: one from
    before the row's time, and at least the horizon before it. It is NaN where there is none.
    """
    if selection.log:
        return last_reported(selection)
    if selection.classes or not selection.split.sequential:
        return None
    table, derivation = recipe.prepared(table), selection.derivation
    broken = [rows for _rule, rows in derivation.broken_rules(table)]
    distrusted = np.logical_or.reduce([recipe.edits.excluded_rows(len(table)), *broken])
    group = table[derivation.group.name] if derivation.group else None
    timeline = Timeline.of(
        np.zeros(len(table), dtype=bool), selection.time_column, group, derivation.calendar
    )
    columns = [
        taken(target.values, timeline.newest_before(~(target.gaps | distrusted), derivation.horizon))
        for target in selection.targets
    ]
    return np.column_stack(columns)
