"""The views of a run whose target is a category."""

from dataclasses import replace

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSlider

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.evaluation.classes.remarks import tally_words
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.decisions import TypedDecision, threshold_choices
from psobp_desktop.ui.results.views import Charts, ResultView
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    chooser,
    column,
    fill,
    holding,
    label,
    page,
    row,
    scrolling,
    set_look,
    tip,
)
from psobp_desktop.ui.widgets.cell_painter import CellPainter
from psobp_desktop.ui.widgets.chart_view import ChartPanel, ChartView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.classes.charts import curve_charts, threshold_chart
from psobp_desktop.views.classes.report import confusion_title
from psobp_desktop.views.classes.tables import class_metrics_grid, confusion_grid, confusion_of

_LEAST_CHART_HEIGHT = 240
_SLIDER_STEPS = 100
_FIELD_WIDTH = 70


class ConfusionView(GridView):
    """A confusion matrix, with the right answers in bold and the wrong ones tinted."""

    def __init__(self) -> None:
        super().__init__(whole=True)

    def paint_cell(self, painter: CellPainter, box: QRect, row: int, column: int) -> None:
        is_right, is_count = column == row + 1, 0 < column <= self.cells.row_count
        if is_count and self.cells.grid.rows[row][column]:
            painter.wash(box, "accent_wash" if is_right else "caution_wash")
        painter.set_strong(is_right)
        super().paint_cell(painter, box, row, column)


class ClassOverview(ResultView):
    """The confusion matrix and the scores, with the curves beneath them where the screen has room."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.confusion, self.metrics = label(look="strong"), ConfusionView(), GridView(whole=True)
        self.curves = ChartPanel()
        self._tables = holding(column(column(self.title, self.confusion, spacing=TIGHT), self.metrics))
        content = column(self._tables, self.curves, grow=self.curves)
        content.addStretch()
        self.setLayout(column(page(scrolling(holding(content)))))

    def show_run(self, run: Run, target: int) -> None:
        self.title.setText(confusion_title(run))
        self.confusion.show_grid(confusion_grid(run))
        self.metrics.show_grid(class_metrics_grid(run))
        self.curves.show_charts(curve_charts(run))
        self._fit_curves()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_curves()

    def _fit_curves(self) -> None:
        taken = self.title.height() + self.confusion.height() + self.metrics.height()
        self.curves.setVisible(self.height() - taken >= _LEAST_CHART_HEIGHT)


class ClassCurves(Charts):
    def __init__(self) -> None:
        super().__init__(lambda run, _target: curve_charts(run))


class Decision(ResultView):
    """The threshold, or the cost of a miss. It is tried on validation rows; test rows see it once applied."""

    _run: Run
    _tried: Run

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.threshold, self.cost, self.missed = (
            QLineEdit(),
            QLineEdit(),
            chooser(lambda _index: self._show()),
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, _SLIDER_STEPS - 1)
        for control, name in (
            (self.threshold, _("Threshold")),
            (self.slider, _("Threshold")),
            (self.cost, _("Cost of a miss")),
            (self.missed, _("Class")),
        ):
            control.setAccessibleName(name)
        for field in (self.threshold, self.cost):
            field.setFixedWidth(_FIELD_WIDTH)
        self.cost.setToolTip(tip(_("How many other errors are as bad as missing one row of this class.")))
        self.missed.setMinimumWidth(140)
        self.apply_button = button(
            _("Apply"), lambda: workspace.runs.decide(class_parts(self._tried)[0]), look="primary"
        )
        self.words, self.chart, self.confusion = label(wrap=True), ChartView(), ConfusionView()
        self._of_two = holding(row(label(_("Threshold")), self.threshold, self.slider, grow=self.slider))
        self._matrix = scrolling(holding(column(self.confusion, STRETCH)))
        tools = row(self._of_two, label(_("Cost of a miss")), self.missed, self.cost, grow=self._of_two)
        tools.addWidget(self.apply_button)
        tools.addStretch()
        shown = row(self.chart, self._matrix)
        self.setLayout(column(page(tools, self.words, shown, grow=shown)))
        self.slider.valueChanged.connect(lambda step: self._try(threshold=str(step / _SLIDER_STEPS)))
        self.threshold.textEdited.connect(lambda typed: self._try(threshold=typed, typing=self.threshold))
        self.cost.textEdited.connect(lambda typed: self._try(cost=typed, typing=self.cost))

    def show_run(self, run: Run, target: int) -> None:
        head, chosen = class_parts(run)[0], self.missed.currentText()
        self._run = self._tried = run
        two = len(head.classes) == 2
        fill(
            self.missed,
            head.labels,
            head.labels.index(chosen) if chosen in head.labels and not two else head.event,
        )
        self.missed.setVisible(not two)
        self._of_two.setVisible(two)
        self._show()

    def _try(self, threshold: str | None = None, cost: str = "", typing: QLineEdit | None = None) -> None:
        missed = class_parts(self._run)[0].labels[self.missed.currentIndex()]
        costs = [f"{missed}={cost}"] if threshold is None else []
        try:
            self._tried = TypedDecision(threshold=threshold, miss_costs=costs).applied_to(self._tried)
        except UserError as error:
            set_look(self.words, "problem")
            self.words.setText(str(error.message))
            self.apply_button.setEnabled(False)
        else:
            self._show(typing)

    def _show(self, typing: QLineEdit | None = None) -> None:
        run = self._tried
        head, evidence = class_parts(run)
        for field, value in (
            (self.threshold, head.threshold),
            (self.cost, head.miss_costs[self.missed.currentIndex()]),
        ):
            if field is not typing:
                field.setText(f"{value:.3g}")
        self.slider.blockSignals(True)
        self.slider.setValue(round(head.threshold * _SLIDER_STEPS))
        self.slider.blockSignals(False)
        self.apply_button.setEnabled(head != self._run.model.class_head)
        rows = None if run.data.folds else evidence.validation
        points = threshold_choices(run) if len(head.classes) == 2 else None
        self.chart.setVisible(points is not None)
        self.confusion.setVisible(rows is not None)
        self._matrix.setVisible(points is None)
        set_look(self.words, "")
        if rows is None:
            self.words.setText(_("No rows are held out to try this on, so go by what a miss really costs."))
            return
        scores = rows.scores(head)
        self.words.setText(
            _("On {rows} validation rows, {result}.", rows=scores.rows, result=tally_words(head, scores))
        )
        self.confusion.show_grid(confusion_of(head, scores))
        if points:
            self.chart.show_chart(replace(threshold_chart(points, head), title=""))
