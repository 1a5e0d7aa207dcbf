"""A run's errors by grade: as a table, and as the colours of its charts."""

from dataclasses import replace

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.grades import Grades, grade_names, grades_of, scores_by_grade
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.charts import GREY, PALETTE, Chart, Series, Style
from psobp_desktop.views.document import Block, Cell, Figure, Grid, Heading, Paragraph, error_decimals
from psobp_desktop.views.run.charts import part_label

_MOST_PRINTED = 30


def grade_grid(run: Run, target: int, grades: Grades) -> Grid:
    """A table with the error of each grade on the rows that the run is judged on, the worst first."""
    scored = scores_by_grade(run, target, grades)
    places = error_decimals(float(np.median([own.rmse for _label, own in scored] or 0)))
    rows: list[list[Cell]] = [
        [label or _("(none)"), own.rows, *(Figure(error, places) for error in (own.rmse, own.mae, own.bias))]
        for label, own in scored
    ]
    counted = _("{part} rows", part=part_label(run.judged_on(target), run))
    return Grid([grades.name, counted, "RMSE", "MAE", _("Bias")], rows)


def grade_blocks(run: Run, target: int, table: Table | None, chosen: str) -> list[Block]:
    """The report's tables: one for each category input, and one for the `chosen` column of the table.

    Any other column may hold what must not be passed on, such as customers' names.
    """
    names = _reported_names(run, table, chosen)
    return [block for name in names for block in _blocks(run, target, table, name, _MOST_PRINTED)]


def worst_grade_blocks(run: Run, target: int, table: Table | None, chosen: str, most: int) -> list[Block]:
    """The `most` worst grades of the `chosen` column, or else of the first category input."""
    names = _reported_names(run, table, chosen)
    return _blocks(run, target, table, chosen if chosen in names else names[0], most) if names else []


def _reported_names(run: Run, table: Table | None, chosen: str) -> list[str]:
    inputs = grade_names(run, None)
    return [name for name in grade_names(run, table) if name == chosen or name in inputs]


def _blocks(run: Run, target: int, table: Table | None, name: str, most: int) -> list[Block]:
    grid = grade_grid(run, target, grades_of(run, name, table))
    blocks: list[Block] = [Heading(_("Error by {name}", name=name)), replace(grid, rows=grid.rows[:most])]
    if len(grid.rows) > most:
        blocks.append(
            Paragraph(_("These are the worst {shown} of {count}.", shown=most, count=len(grid.rows)))
        )
    return blocks


def coloured(chart: Chart, run: Run, grades: Grades) -> Chart:
    """The chart with a colour for the dots of each of the commonest grades, and grey for the rest."""
    dots = [series for series in chart.series if series.style is Style.DOTS and series.rows is not None]
    if not dots:
        return chart
    x, y, rows = (np.concatenate([getattr(own, name) for own in dots]) for name in ("x", "y", "rows"))
    order = np.argsort(run.points.rows)
    codes = grades.codes[order[np.searchsorted(run.points.rows, rows, sorter=order)]]
    looks = [*zip(grades.labels, PALETTE, strict=False), (_("All others"), GREY)]
    codes = np.where((codes < 0) | (codes >= len(PALETTE)), len(looks) - 1, codes)
    by_grade = [
        Series(label, x[own], y[own], Style.DOTS, colour, rows[own])
        for code, (label, colour) in enumerate(looks)
        if (own := codes == code).any()
    ]
    lines = [replace(series, name="") for series in chart.series if series.style is not Style.DOTS]
    return replace(chart, series=[*by_grade, *lines])
