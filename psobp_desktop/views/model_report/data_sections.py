"""The sections of a model report on its data: the inputs, their statistics and correlations, and the rows."""

from dataclasses import replace

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.table import Kind
from psobp_desktop.features.columns.correlation import SIGNIFICANCE, correlate
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.data.charts import statistics_grid
from psobp_desktop.views.document import (
    EVERY_ROW,
    Block,
    Cell,
    Grid,
    Heading,
    Paragraph,
    Section,
    figure_cell,
    grid_of_columns,
)
from psobp_desktop.views.report_parts import more_in, refit_note, sample_note
from psobp_desktop.views.run.charts import part_label
from psobp_desktop.views.run.tables import data_grid, inputs_grid

_MOST_IN_MATRIX = 20  # columns; more are given against the targets alone
_MOST_LEVELS = 20
_LISTED_INPUTS, _LISTED_NOTICES = 50, 8  # in print, unless the statistics are asked for


def statistics_section(selection: Selection | None) -> Section:
    if selection is None:
        return Section(_("Statistics"), [_missing()])
    targets = [selection.classes.decoded(selection.targets[0])] if selection.classes else selection.targets
    columns = [*targets, *(column for _feed, column in selection.encoded)]
    used = [replace(column, values=column.values[selection.sequence], unreadable={}) for column in columns]
    grids = [(column, statistics_grid(column)) for column in used]
    numbers = [(column, grid) for column, grid in grids if column.kind is Kind.NUMBER]
    blocks: list[Block] = [Paragraph(_("Of the {rows:,} rows that were used.", rows=len(selection.sequence)))]
    if numbers:
        header = max((grid.header for _column, grid in numbers), key=len)
        rows: list[list[Cell]] = [
            [labelled(column.spec), *grid.rows[0], *[None] * (len(header) - len(grid.header))]
            for column, grid in numbers
        ]
        blocks.append(Grid([_("Column"), *header], rows))
    for column, grid in grids:
        if column.values.dtype == object:
            blocks += [Heading(column.name), replace(grid, most_printed=_MOST_LEVELS)]
    return Section(_("Statistics"), blocks)


def correlations_section(selection: Selection | None) -> Section:
    if selection is None:
        return Section(_("Correlations"), [_missing()])
    found = correlate(selection)
    shown = range(len(found.names) if len(found.names) <= _MOST_IN_MATRIX else found.target_count)
    rows: list[list[Cell]] = [
        [f"{row + 1}. {name}", *(figure_cell(r, 2) for r in found.r[row, shown])]
        for row, name in enumerate(found.names)
    ]
    words = _(
        "Pearson's r on {rows:,} rows, none of them test rows. The columns are numbered like the rows. "
        "Bold inputs are correlated with a target beyond chance (p < 0.05).",
        rows=found.rows,
    )
    significant = (found.p[:, : found.target_count] < SIGNIFICANCE).any(axis=1)
    strong = tuple(row for row in np.flatnonzero(significant).tolist() if row >= found.target_count)
    grid = Grid([_("Column"), *(str(column + 1) for column in shown)], rows, strong_rows=strong)
    return Section(_("Correlations"), [Paragraph(words), grid])


def _missing() -> Paragraph:
    return Paragraph(
        _(
            "This section is missing: it needs the table, which a model file does not hold. "
            "Make the report with the model's study open, or give --study."
        )
    )


def data_section(run: Run, whole: bool) -> Section:
    notices = [str(notice) for notice in run.data.notices] or [_("Nothing was left out or assumed.")]
    inputs = inputs_grid(run.model)

    def blocks(most_notices: int | None, most_inputs: int | None) -> list[Block]:
        return [
            *refit_note(run),
            Grid([], [row for row in data_grid(run).rows if run.data.fingerprint not in row]),
            Heading(_("Left out or assumed")),
            *map(Paragraph, notices[:most_notices]),
            *([more_in("statistics")] if notices[:most_notices] != notices else []),
            Heading(_("Valid input ranges")),
            Paragraph(_("The model has seen only these values. A prediction outside them is flagged.")),
            replace(inputs, most_printed=most_inputs or EVERY_ROW),
            *(
                Paragraph(_("The model holds only while {values}.", values=item.words))
                for item in run.model.constants
            ),
            *_grade_limits(run),
        ]

    return Section(_("Data"), blocks(None, None), None if whole else blocks(_LISTED_NOTICES, _LISTED_INPUTS))


def _grade_limits(run: Run) -> list[Block]:
    rows: list[list[Cell]] = [
        [name, f"{limit.by} = {grade}", str(own.words)]
        for name, limit in run.model.limits.items()
        for grade, own in [*limit.grades.items(), (_("All others"), limit.general)]
        if limit.grades
    ]
    header = [_("Target"), _("Category"), _("Specification")]
    return [Heading(_("Specification limits")), Grid(header, rows)] if rows else []


def rows_section(run: Run) -> Section:
    points = run.points
    labels = [part_label(part) for part in Part]
    columns: list[tuple[str, list[Cell]]] = [
        (_("Data row"), (points.rows + 1).tolist()),
        (_("Used for"), [labels[part] for part in points.parts]),
    ]
    if points.times is not None:
        columns.append((_("Time"), points.times.astype("datetime64[ms]").tolist()))
    for target, spec in enumerate(run.model.target_specs):
        name, places = labelled(spec), run.model.heads[target].decimals
        measured, predicted = points.measured[:, target], points.predicted[:, target]
        shown = {
            _("Measured"): measured,
            _("Predicted"): predicted,
            _("Predicted − measured"): predicted - measured,
        }
        if run.data.folds:
            shown[part_label(Part.TEST, run)] = points.of(target, Part.TEST)[1]
        for words, values in shown.items():
            columns.append((f"{name}\n{words}", [figure_cell(value, places) for value in values.tolist()]))
    grid = grid_of_columns(columns)
    return Section(_("Measured and predicted"), [*refit_note(run), *sample_note(run), grid])
