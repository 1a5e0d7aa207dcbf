"""Noticing that test rows were taken out for their large errors, which flatters every later run."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from psobp_desktop.evaluation.classes.metrics import squared_errors
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.study.runs.run import Run

_CLEARLY_LARGER = 2  # times the mean squared error of all the rows that a run was judged on


def with_hard_rows(edits: ManualEdits, before: ManualEdits, runs: Iterable[Run], count: int) -> ManualEdits:
    """`edits`, with its record of the test rows that were dropped after a run had missed them.

    A row is dropped by excluding it or by changing its target. `runs` were trained on these `count` rows.
    """
    hard, dropped = np.zeros(count, dtype=bool), _dropped(edits, count, None)
    hard[list(before.hard_test_rows)] = True
    for run in runs:
        for target, spec in enumerate(run.model.target_specs):
            rows, squares, usual = _judged_errors(run, target)
            just_dropped = (_dropped(edits, count, spec.name) & ~_dropped(before, count, spec.name))[rows]
            if just_dropped.any() and squares[just_dropped].mean() > _CLEARLY_LARGER * usual:
                hard[rows[just_dropped & (squares > usual)]] = True
    return replace(edits, hard_test_rows=tuple(np.flatnonzero(hard & dropped).tolist()))


def _judged_errors(run: Run, target: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The rows that a run was judged on, their squared errors, and its mean squared error or Brier score."""
    if run.classes:
        own = run.classes.judged
        squares = squared_errors(own.actual, own.probabilities)
        return own.rows, squares, float(squares.mean())
    points = run.points
    judged, predicted = points.of(target, run.judged_on(target), extremes=True)
    squares = (predicted - points.measured[:, target])[judged] ** 2
    return points.rows[judged], squares, run.judged_scores(target).rmse ** 2


def _dropped(edits: ManualEdits, count: int, column: str | None) -> np.ndarray:
    """A mask of the rows that are excluded, or corrected in that column (None: in any)."""
    mask = edits.excluded_rows(count)
    mask[[cell.row for cell in edits.corrections if column in (None, cell.column)]] = True
    return mask
