"""What the report on a set of predictions says of each target."""

from dataclasses import replace

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import find_column, in_units, labelled
from psobp_desktop.core.numerals import decimals_for, probability_words
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.model.chances import in_probabilities
from psobp_desktop.model.limits import Standing
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.class_alarms import class_standings
from psobp_desktop.study.specifications.limit_words import (
    NO_LIMIT_FOR_GRADE,
    STANDING_LABELS,
    STANDING_TONES,
    tally,
)
from psobp_desktop.views.charts import BLUE, ORANGE, SKY, VERMILION, Chart, Series, Style
from psobp_desktop.views.classes.charts import chance_chart
from psobp_desktop.views.classes.report import chance_columns, class_counts_grid
from psobp_desktop.views.colours import TONE_INKS
from psobp_desktop.views.column_text import time_texts, time_unit
from psobp_desktop.views.document import (
    EVERY_ROW,
    MOST_PRINTED_ROWS,
    Block,
    Cell,
    Grid,
    Heading,
    Paragraph,
    Section,
    figure_cell,
    grid_of_columns,
)
from psobp_desktop.views.run.forecast import forecast_charts

SHORT_LIST = 100  # rows, of a table that is printed whole
_STATUS_LETTERS = 24  # on one line of its column
_MOST_LIMIT_STEPS = 20
_MOST_WORKBOOK_ROWS = 5000
_OUTSIDE = "#" + TONE_INKS[Tone.POOR]
_TONES = {code: tone for code, tone in STANDING_TONES.items() if tone is not Tone.GOOD}


class TargetPart:
    """One target's part of the report: its tally, its charts and its rows."""

    def __init__(self, run: Run, prediction: Prediction, index: int, label: Column | None) -> None:
        self._prediction, self._spec = prediction, run.model.target_specs[index]
        self._limit = prediction.conformity.get(self._spec.name)
        self._forecasts = forecast_charts(run.model, prediction, index)
        self._places = in_probabilities(run.model).heads[index].decimals
        self._predicted, self._low, self._high = (
            values[:, index] for values in (prediction.predicted, prediction.low, prediction.high)
        )
        unlimited = np.where(prediction.flagged, Standing.UNSURE, Standing.WITHIN)
        self._standing = self._limit.standing if self._limit else unlimited
        filled = [c for c in prediction.table.columns if c.kind is not Kind.NUMBER and not c.gaps.all()]
        self._time_column = next((column for column in filled if column.kind is Kind.TIME), None)
        self._label = label
        measured = find_column(prediction.table, self._spec.name)
        usable = measured and measured.kind is Kind.NUMBER and not measured.gaps.all()
        self._measured = measured.values if measured and usable else None

    @property
    def gravest(self) -> int:
        return int(self._standing[self._prediction.asked].min(initial=Standing.WITHIN))

    def tally(self) -> list[Block]:
        if not self._limit or not len(self._standing):
            return []
        words = str(tally(self._spec, replace(self._limit, standing=self._standing[self._prediction.asked])))
        if self._prediction.predicted.shape[1] > 1:
            words = _("{name}: {reason}", name=self._spec.name, reason=words)
        return [Paragraph(words, _TONES.get(Standing(self.gravest), Tone.GOOD))]

    def charts(self) -> list[Block]:
        if self._forecasts:
            return [*self._forecasts]
        return [self._trend_chart()] if np.isfinite(self._predicted).sum() > 1 else []

    def rows_section(self, lines: int | None) -> Section:
        """The rows that need attention. Print has as many as fit on `lines`, or with None every row."""
        title = _("Rows: {target}", target=self._spec.name)
        if self._forecasts and (origins := self._prediction.origins):
            future = np.flatnonzero(origins.future)
            printed = self._listed(_("Forecast"), future, max(lines, SHORT_LIST) if lines else EVERY_ROW)
            return Section(title, self._listed(_("Forecast"), future, MOST_PRINTED_ROWS), printed)
        order = np.lexsort((-self._excess(), self._standing))
        doubtful = order[: np.count_nonzero(self._standing != Standing.WITHIN)]
        others = np.flatnonzero(self._standing == Standing.WITHIN)
        is_judged = bool(self._limit) or self._prediction.classes is not None
        attention = _("Rows that need attention, the gravest first") if is_judged else _("Flagged rows")
        if lines is None:
            printed = self._listed(attention, doubtful, EVERY_ROW)
            heading = _("Other rows") if printed else _("All rows")
            printed += self._listed(heading, others, max(0, EVERY_ROW - len(doubtful)))
        else:
            printed = self._gravest_rows(attention, doubtful, lines)
        in_workbook = self._listed(attention, doubtful, _MOST_WORKBOOK_ROWS) if is_judged else []
        return Section(title, in_workbook, printed)

    def _excess(self) -> np.ndarray:
        """How far each prediction lies beyond its nearer limit; below 0 if it is within."""
        if not self._limit:
            return np.zeros(len(self._predicted))
        return np.fmax(self._limit.lower - self._predicted, self._predicted - self._limit.upper)

    def _gravest_rows(self, title: str, rows: np.ndarray, lines: int) -> list[Block]:
        """As many of the `rows` as fit on `lines`. If not all do, each ID gets one before any gets two."""
        if not len(rows):
            words = _("No row needs attention. The predictions saved as Excel or CSV hold every row.")
            return [Paragraph(words)]
        shown, notes = self._fitting(rows, lines), list[Block]()
        if len(shown) == len(rows):
            return self._listed(title, rows, len(rows))
        if label := self._label:
            names = [row if label.gaps[row] else str(label.values[row]) for row in rows.tolist()]
            firsts = np.sort(list({name: at for at, name in reversed(list(enumerate(names)))}.values()))
            if len(firsts) < len(rows):
                places = np.append(firsts, np.setdiff1d(np.arange(len(rows)), firsts))
                shown = rows[np.sort(places[: len(self._fitting(rows[places], lines))])]
                words = _(
                    "They belong to {count} values of {name}. Each one's gravest row is chosen first.",
                    count=len(firsts),
                    name=label.name,
                )
                notes.append(Paragraph(words))
        return [Heading(title), _left_out(len(shown), len(rows)), *notes, self.grid(shown)]

    def _fitting(self, rows: np.ndarray, lines: int) -> np.ndarray:
        """The first rows that fit on so many lines. A long status takes several."""
        statuses = (self._prediction.status(row).en for row in rows[:lines])
        heights = np.cumsum([1 + len(status) // _STATUS_LETTERS for status in statuses])
        return rows[: max(1, np.count_nonzero(heights <= lines))]

    def _listed(self, title: str, rows: np.ndarray, most: int) -> list[Block]:
        if not len(rows):
            return []
        blocks: list[Block] = [Heading(title), *([_left_out(most, len(rows))] if len(rows) > most else [])]
        return [*blocks, self.grid(rows[:most])] if most else blocks

    def grid(self, rows: np.ndarray) -> Grid:
        by = self._limit.limit.by if self._limit else ""
        naming = (self._label, self._time_column, find_column(self._prediction.table, by) if by else None)
        columns = [(column.name, column_cells(column, rows)) for column in naming if column]
        columns.insert(bool(self._label), (_("Data row"), (rows + 1).tolist()))
        columns += self._results(rows)
        standing = [Standing(code) for code in self._standing[rows]]
        if self._limit:
            columns.append((_("Specification"), [str(STANDING_LABELS[code]) for code in standing]))
            chances = self._limit.probability[rows].tolist()
            columns.append((_("Pass probability"), [probability_words(chance) for chance in chances]))
        # "ok" says that the inputs are familiar, and would mislead beside "Outside limits".
        quiet = ~self._prediction.flagged & (self._standing != Standing.WITHIN)
        reasons = {Standing.UNSURE: NO_LIMIT_FOR_GRADE} if self._limit else {}
        statuses = (
            reasons.get(code, "") if quiet[row] else self._prediction.status(row)
            for row, code in zip(rows, standing, strict=True)
        )
        columns.append((_("Status"), [str(status) for status in statuses]))
        return grid_of_columns(
            columns, {row: _TONES[code] for row, code in enumerate(standing) if code in _TONES}
        )

    def _results(self, rows: np.ndarray) -> list[tuple[str, list[Cell]]]:
        figures = {in_units(_("Predicted"), self._spec): self._predicted}
        figures |= {_("90% low"): self._low, _("90% high"): self._high}
        figures |= {} if self._measured is None else {_("Measured"): self._measured}
        return [(name, _figures(values[rows], self._places)) for name, values in figures.items()]

    def _axis(self) -> tuple[np.ndarray, np.ndarray, str]:
        """The rows to chart, their places, and the axis's name."""
        if self._time_column is None:
            rows = np.arange(len(self._predicted))
            x, x_label = rows + 1.0, _("Data row")
        else:
            rows = np.argsort(self._time_column.values, kind="stable")[
                : np.count_nonzero(~self._time_column.gaps)
            ]
            x, x_label = self._time_column.values[rows], self._time_column.name
        return rows, x, x_label

    def _trend_chart(self) -> Chart:
        rows, x, x_label = self._axis()
        predicted, breaks = self._predicted[rows], self._standing[rows] <= Standing.PROBABLY_OUTSIDE
        low, high = self._low[rows], self._high[rows]
        apart = self._time_column is None and len(rows) <= SHORT_LIST  # separate samples: no line joins them
        series = [Series(_("90% interval"), x, low, Style.LINE, SKY), Series("", x, high, Style.LINE, SKY)]
        if apart:
            series = [Series(_("90% interval"), *_strokes((x, x), (low, high)), Style.LINE, SKY)]
        if self._measured is not None:
            series.append(Series(_("Measured"), x, self._measured[rows], Style.DOTS, ORANGE))
        if apart:  # a spreadsheet may draw these over the marks of the rows outside
            series.append(Series(_("Predicted"), x[~breaks], predicted[~breaks], Style.DOTS, BLUE))
        else:
            series.append(Series(_("Predicted"), x, predicted, Style.LINE, BLUE))
        ends = (self._limit.lower[rows], self._limit.upper[rows]) if self._limit else ()
        # Limits that change with the grade every few rows would hide the predictions.
        calm = (
            end for end in ends if apart or np.count_nonzero(np.diff(np.nan_to_num(end))) <= _MOST_LIMIT_STEPS
        )
        for number, end in enumerate(end for end in calm if np.isfinite(end).any()):
            name = "" if number else _("Specification")
            if (end == end[0]).all():
                series.append(Series(name, x[[0, -1]], end[[0, -1]], Style.DASHED, VERMILION))
            elif apart:
                series.append(
                    Series(name, *_strokes((x - 0.45, x + 0.45), (end, end)), Style.LINE, VERMILION)
                )
            else:
                series.append(Series(name, x, end, Style.DASHED, VERMILION))
        if breaks.any():
            name = str(STANDING_LABELS[Standing.OUTSIDE])
            series.append(Series(name, x[breaks], predicted[breaks], Style.DOTS, _OUTSIDE))
        title = _("Predictions of {target}", target=self._spec.name)
        return Chart(title, x_label, labelled(self._spec), series, trend=True)


class ClassTargetPart(TargetPart):
    """The part of a target that is a category."""

    def __init__(self, run: Run, prediction: Prediction, index: int, label: Column | None) -> None:
        super().__init__(run, prediction, index, label)
        assert prediction.classes is not None
        self._head, self._classes = class_parts(run)[0], prediction.classes
        alarms = class_standings(self._head, self._classes, prediction.flagged)
        self._standing = np.where(np.isnan(alarms), self._standing, alarms).astype(int)
        self._known = find_column(prediction.table, self._spec.name)
        self._actual = (
            self._head.classes.codes(self._known) if self._known else np.full(len(self._classes), np.nan)
        )

    def tally(self) -> list[Block]:
        return [class_counts_grid(self._head, self._classes, self._actual)]

    def _results(self, rows: np.ndarray) -> list[tuple[str, list[Cell]]]:
        columns = chance_columns(self._head, self._prediction.predicted[rows], self._classes[rows])
        known = self._known
        return (
            [*columns, (_("Actual"), column_cells(known, rows))]
            if known and not known.gaps.all()
            else columns
        )

    def _trend_chart(self) -> Chart:
        (rows, x, x_label), title = self._axis(), _("Predictions of {target}", target=self._spec.name)
        return chance_chart(
            self._head, title, x, x_label, self._prediction.predicted[rows], self._actual[rows]
        )


def _left_out(shown: int, rows: int) -> Paragraph:
    return Paragraph(
        _(
            "Listed here: {shown} of {rows}. Left out: {left}. "
            "The predictions saved as Excel or CSV hold every row.",
            shown=shown,
            rows=rows,
            left=rows - shown,
        )
    )


def _figures(values: np.ndarray, places: int) -> list[Cell]:
    return [figure_cell(value, places) for value in values.tolist()]


def column_cells(column: Column, rows: np.ndarray) -> list[Cell]:
    values = column.values[rows]
    if values.dtype == object:
        return values.tolist()
    if column.kind is Kind.TIME:
        cells: list[Cell] = [*time_texts(values, time_unit(values))]
    else:
        known = values[np.isfinite(values)]
        most = decimals_for(np.abs(known).max(initial=0), 7)
        cells = _figures(values, next((p for p in range(most) if (known.round(p) == known).all()), most))
    return [column.unreadable.get(row, cell) for row, cell in zip(rows.tolist(), cells, strict=True)]


def _strokes(
    x: tuple[np.ndarray, np.ndarray], y: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of one line that draws a separate stroke between each row's two ends."""
    return np.column_stack([*x, x[1]]).ravel(), np.column_stack([*y, np.full(len(y[1]), np.nan)]).ravel()
