"""The inner tabs of Results. Each shows one target of one run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.language import _, joined_sentences
from psobp_desktop.core.table import Column, Table
from psobp_desktop.evaluation.grades import Grades
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.results.simplicity import EquationLine, equation_labels
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    chooser,
    column,
    empty,
    fill,
    holding,
    invitation,
    label,
    page,
    row,
    scrolling,
    tip,
)
from psobp_desktop.ui.widgets.chart_view import ChartPanel, ChartView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.document import Grid
from psobp_desktop.views.run.by_grade import coloured, grade_grid
from psobp_desktop.views.run.charts import by_row_chart, part_label, training_charts
from psobp_desktop.views.run.residual_charts import (
    input_chart,
    normal_chart,
    number_inputs,
    order_chart,
    residual_charts,
)
from psobp_desktop.views.run.tables import (
    data_grid,
    metrics_grid,
    metrics_notes,
    settings_grid,
    training_grid,
    training_remarks,
)

_ROOM_FOR_ALL_PARTS = 400  # pixels of height
_GRADES_WIDTH = 340


class ResultView(QFrame):
    grades: Grades | None = None  # to tell the errors apart by, in a view that can
    source: Table | None = None  # the table of the run, if it is at hand

    def show_run(self, run: Run, target: int) -> None:
        raise NotImplementedError


def _tells_of_members(note: Finding) -> bool:
    """Whether it is Auto's account of its blend, which is for Details and means nothing to a newcomer."""
    return _tells_of_members(note.values["first"]) if note.code == "sentences" else note.code == "auto_blend"


class Overview(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.metrics, self.chart = GridView(whole=True), ChartView()
        self.part = chooser(self._show_part)
        self.part.setMinimumWidth(140)
        self.chart.add_control(self.part)
        self._charts: list[Callable[[], Chart]] = []
        self._metrics = Grid([], [])
        self.notes = ElidedLabel("muted")
        self.equation = EquationLine()
        self.setLayout(column(page(self.metrics, self.notes, self.equation, self.chart, grow=self.chart)))

    def show_run(self, run: Run, target: int) -> None:
        self._metrics = metrics_grid(run, target)
        notes = [note for note in run.notes if not _tells_of_members(note)]
        self.notes.setText(str(joined_sentences(notes)))
        self.notes.setVisible(bool(notes))
        self.equation.show_run(run, target)
        self.metrics.setToolTip(tip("\n".join(hints)) if (hints := metrics_notes(run, target)) else "")
        parts = run.scored_parts(target)
        self._charts = [lambda part=part: by_row_chart(run, target, part) for part in parts]  # type: ignore[misc]
        fill(self.part, (part_label(part, run) for part in parts), 0)
        self._show_part(0)

    def _show_part(self, index: int) -> None:
        self.chart.show_chart(self._charts[index]())
        self._show_metrics()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_metrics()

    def _show_metrics(self) -> None:
        """On a low screen only the charted part's figures, so that the chart keeps its room."""
        grid, part = self._metrics, self.part.currentIndex()
        if self.height() < _ROOM_FOR_ALL_PARTS:
            grid = replace(grid, rows=grid.rows[part : part + 1], strong_rows=())
        if grid != self.metrics.cells.grid:
            self.metrics.show_grid(grid)


class Charts(ResultView):
    def __init__(
        self,
        charts_of: Callable[[Run, int], list[Chart]],
        link: Callable[[ChartView], object] = lambda _view: None,
    ) -> None:
        super().__init__()
        self._charts_of = charts_of
        self.panel, self._pages = ChartPanel(link), QStackedWidget()
        self._pages.addWidget(
            invitation("chart", _("This model is fitted in one step, so there are no curves."))
        )
        self._pages.addWidget(self.panel)
        self.words = label(wrap=True)
        self.words.hide()
        self.setLayout(column(page(self.words, self._pages, grow=self._pages)))

    def show_run(self, run: Run, target: int) -> None:
        charts = self._charts_of(run, target)
        self.panel.show_charts([coloured(own, run, self.grades) if self.grades else own for own in charts])
        self._pages.setCurrentIndex(int(bool(charts)))


class ResidualCharts(ResultView):
    """Charts of the residuals, as chosen. With grades, the error of each stands beside the first chart."""

    def __init__(self, link: Callable[[ChartView], object]) -> None:
        super().__init__()
        self.panel, self.by_grade = ChartPanel(link), GridView()
        self.by_grade.setFixedWidth(_GRADES_WIDTH)
        self.choice = chooser(self._show_choice)
        self.choice.setMinimumWidth(260)
        self.choice.setAccessibleName(_("Residuals"))
        self._run: Run | None = None
        self._choices: dict[str, Callable[[], list[Chart]]] = {}
        both = row(self.panel, self.by_grade, grow=self.panel)
        self.setLayout(column(page(row(self.choice, STRETCH), both, grow=both)))

    def show_run(self, run: Run, target: int) -> None:
        def checks() -> list[Chart]:
            return [order_chart(run, target), normal_chart(run, target)]

        def against(own: Column) -> list[Chart]:
            return [input_chart(run, target, own)]

        self._run, chosen = run, self.choice.currentText()
        self._choices = {
            _("Against the prediction; histogram"): lambda: residual_charts(run, target),
            _("In order; normal plot"): checks,
            _("All four"): lambda: [*residual_charts(run, target), *checks()],
        }
        for own in number_inputs(run, self.source):
            self._choices[_("Against “{name}”", name=own.name)] = partial(against, own)
        fill(self.choice, self._choices, 0)
        self.choice.setCurrentIndex(max(self.choice.findText(chosen), 0))
        if self.grades:
            self.by_grade.show_grid(grade_grid(run, target, self.grades))
        self.by_grade.setVisible(self.grades is not None)
        self._show_choice(self.choice.currentIndex())

    def _show_choice(self, index: int) -> None:
        assert self._run is not None
        charts = list(self._choices.values())[index]()
        if self.grades:
            charts = [coloured(charts[0], self._run, self.grades)]
        self.panel.show_charts(charts)


class TrainingCurves(Charts):
    def __init__(self) -> None:
        super().__init__(lambda run, _target: training_charts(run))

    def show_run(self, run: Run, target: int) -> None:
        super().show_run(run, target)
        self.words.setText(str(joined_sentences(run.curve_remarks or run.notes)))
        self.words.setVisible(bool(self.words.text()))


class Details(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self._blocks = column()
        self.setLayout(column(page(scrolling(holding(column(self._blocks, STRETCH))))))

    def show_run(self, run: Run, target: int) -> None:
        empty(self._blocks)
        notices = [*map(str, run.data.notices), *metrics_notes(run, target)]
        for widget in (
            *equation_labels(run, target),
            label(_("Data"), "strong"),
            GridView(data_grid(run), whole=True),
            *(label(notice, wrap=True) for notice in notices),
            label(_("Method and settings"), "strong"),
            GridView(training_grid(run), whole=True),
            *(label(remark, wrap=True) for remark in training_remarks(run)),
            GridView(
                Grid([], [own[:2] for own in settings_grid(run).rows]), whole=True
            ),  # no names for scripts
        ):
            self._blocks.addWidget(widget)
