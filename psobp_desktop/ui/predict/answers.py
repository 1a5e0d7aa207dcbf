"""Rows on the left and their answers on the right, scrolling together."""

from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from psobp_desktop.core.language import _
from psobp_desktop.core.names import find_column, in_units
from psobp_desktop.core.verdict import Tone
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.limits import Standing
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.specifications.class_alarms import class_standings
from psobp_desktop.study.specifications.limit_words import STANDING_TONES, row_result
from psobp_desktop.ui.theme import MARGIN, TIGHT
from psobp_desktop.ui.widgets.basics import ElidedLabel
from psobp_desktop.ui.widgets.cell_model import CellModel
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.views.document import Figure

_ROWS_SEARCHED, _ROWS_MEASURED = 1000, 100
_NARROWEST_STATUS = 150  # pixels
_MOST_CHANCES = 4  # more columns would push the status out of sight; an export has them all


class AnswerCells(CellModel):
    def __init__(self) -> None:
        super().__init__()
        self._prediction: Prediction | None = None
        self._position: Callable[[int], int | None] = int
        self._decimals: list[int] = []
        self._samples: list[str] = []
        self._head: ClassHead | None = None

    def show_model(self, model: Model) -> None:
        self._prediction, self._head = None, model.class_head
        if head := self._head:
            chances = [f"{' '.join(label.split())} (%)" for label in head.labels]
            chances = (
                chances if len(chances) <= _MOST_CHANCES else [_("Chance of the predicted class") + " (%)"]
            )
            self.reshape([_("Predicted"), *chances, _("Status")], self.row_count)
            return
        self._decimals = [head.decimals for head in model.heads]
        extremes = (-max(abs(target.low), abs(target.high)) for target in model.targets)
        self._samples = [str(Figure(*pair)) for pair in zip(extremes, self._decimals, strict=True)]
        headers = []
        for spec in model.target_specs:
            alone = len(model.target_specs) == 1
            headers += [
                in_units(_("Predicted"), spec) if alone else " ".join(spec.name.split()),
                _("90% low"),
                _("90% high"),
            ]
        self.reshape([*headers, _("Status")], self.row_count)

    def show_answers(
        self, prediction: Prediction | None, row_count: int, position: Callable[[int], int | None] = int
    ) -> None:
        """Show a prediction. `position` gives a shown row's place in it, if it has one."""
        self._prediction, self._position = prediction, position
        self.refresh(row_count)

    def sample(self, column: int) -> str:
        if self._head:
            return "100.0" if column else max(self._head.labels, key=len) + "00"
        return self._samples[column // 3] if self.is_number(column) else ""

    def is_number(self, column: int) -> bool:
        return bool(self._head) <= column < len(self.headers) - 1

    def cell(self, row: int, column: int) -> str:
        prediction, position = self._prediction, self._position(row)
        if prediction is None or position is None:
            return ""
        if column == len(self.headers) - 1:
            # A bare "ok" beside a predicted fault would read as a healthy part.
            is_plain = self._head and not self._flagged(row)
            return _("inputs ok") if is_plain else row_result(prediction, position)
        if self._head:
            if prediction.classes is None or (number := prediction.classes[position]) < 0:
                return ""
            shown = column - 1 if len(self._head.classes) <= _MOST_CHANCES else number
            return (
                f"{100 * prediction.predicted[position, shown]:.1f}" if column else self._head.labels[number]
            )
        target, which = divmod(column, 3)
        value = (prediction.predicted, prediction.low, prediction.high)[which][position, target]
        return str(Figure(value, self._decimals[target])) if value == value else ""

    def next_flagged(self, start: int) -> int:
        return next(filter(self._flagged, range(self.row_count)[start : start + _ROWS_SEARCHED]), -1)

    def status_in_full(self, row: int) -> str:
        if not 0 <= row < self.row_count or not self._flagged(row):
            return ""
        words = _("Row {row}: {status}", row=row + 1, status=self.cell(row, len(self.headers) - 1))
        prediction, position = self._prediction, self._position(row)
        assert prediction is not None and position is not None
        return " · ".join([words, *dict.fromkeys(_grade_limits(prediction, position))])

    def first_statuses(self) -> set[str]:
        return {self.cell(row, len(self.headers) - 1) for row in range(self.row_count)[:_ROWS_MEASURED]}

    def _is_answer(self, column: int) -> bool:
        """Whether a column holds a prediction itself, and not what goes with one."""
        return column == 0 if self._head else self.is_number(column) and column % 3 == 0

    def _flagged(self, row: int) -> bool:
        return self._tone(row) is not Tone.GOOD

    def _tone(self, row: int) -> Tone:
        prediction, position = self._prediction, self._position(row)
        if prediction is None or position is None:
            return Tone.GOOD
        if prediction.conformity:
            return STANDING_TONES[prediction.standing[position]]
        return Tone.CAUTION if prediction.status_of_row[position] else Tone.GOOD

    def _is_bad_class(self, row: int) -> bool:
        prediction, at = self._prediction, self._position(row)
        if not self._head or prediction is None or prediction.classes is None or at is None:
            return False
        return class_standings(self._head, prediction.classes[[at]], np.zeros(1, bool))[0] == Standing.OUTSIDE

    def wash(self, row: int, column: int) -> str | None:
        if column == 0 and self._is_bad_class(row):
            return "poor_wash"
        if self._flagged(row):
            return f"{self._tone(row).value}_wash"
        return "accent_wash" if self._is_answer(column) else None

    def ink(self, row: int, column: int) -> str | None:
        if column < len(self.headers) - 1:
            return None if self._is_answer(column) else "muted"
        # A green "ok" would mislead beside a predicted failure.
        return "muted" if self._head and not self._flagged(row) else self._tone(row).value


def _grade_limits(prediction: Prediction, row: int) -> Iterator[str]:
    """The limits of a row's grade, whose column may be far out of sight."""
    for name, own in prediction.conformity.items():
        column = find_column(prediction.table, own.limit.by) if own.limit.by else None
        if column and row < len(column.values) and isinstance(grade := column.values[row], str):
            ends = own.limit.of_grade(grade).words
            words = _("{limit} for {name} = {grade}", limit=ends, name=column.name, grade=grade)
            yield words if len(prediction.conformity) == 1 else _("{name}: {reason}", name=name, reason=words)


class RowsAndAnswers(QSplitter):
    def __init__(self, rows: CellView) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=TIGHT)
        self.cells, self._rows = AnswerCells(), rows
        self._status_width = _NARROWEST_STATUS
        rows.cells.modelReset.connect(self._fit_sides)
        self.answers = CellView(self.cells, numbered=False, header_lines=2)
        self.answers.horizontalHeader().setStretchLastSection(True)
        rows.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for view, other in ((rows, self.answers), (self.answers, rows)):
            # Equal scroll bars keep the two sides' rows level.
            view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
            bar = view.horizontalScrollBar()
            bar.setEnabled(False)
            bar.rangeChanged.connect(lambda _low, high, bar=bar: bar.setEnabled(high > 0))
            view.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
            view.selectionModel().currentRowChanged.connect(self._tell_of_row)
            self.addWidget(view)
        self.status = ElidedLabel("muted")  # the column may still be too narrow for it
        self.cells.dataChanged.connect(self._tell_of_first_flag)
        self.cells.dataChanged.connect(self._make_room_for_statuses)
        self.answers.verticalScrollBar().valueChanged.connect(self._tell_of_first_flag)

    def _make_room_for_statuses(self) -> None:
        """Widen the answers if need be. They never shrink, or the sides would jump with each typed row."""
        widths = map(self.answers.fontMetrics().horizontalAdvance, self.cells.first_statuses())
        scroll_bar = self.answers.verticalScrollBar().sizeHint().width()
        if (needed := max(widths, default=0) + scroll_bar + 2 * MARGIN) > self._status_width:
            self._status_width = needed
            self._fit_sides()

    def _tell_of_row(self, index: QModelIndex) -> None:
        self.status.setText(self.cells.status_in_full(index.row()))

    def _tell_of_first_flag(self) -> None:
        row = self.cells.next_flagged(self.answers.verticalScrollBar().value())
        self.status.setText(self.cells.status_in_full(row))

    def reveal(self, prediction: Prediction) -> None:
        """Scroll to what the user came for: blank targets at the end, or a forecast beyond it."""
        row = prediction.first_unmeasured(self._first_target)
        lead = 0 if prediction.origins else 2  # a forecast's history is in its chart
        bar = self.answers.verticalScrollBar()
        QTimer.singleShot(0, self, lambda: bar.setValue(row - lead))  # once the rows are laid out

    def show_model(self, model: Model) -> None:
        self.cells.show_model(model)
        self._first_target = model.target_specs[0].name
        self.status.setText("")
        self._status_width = _NARROWEST_STATUS
        self.answers.setColumnWidth(len(self.cells.headers) - 1, 130)
        self._fit_sides()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_sides()

    def _fit_sides(self) -> None:
        figures = sum(self.answers.columnWidth(column) for column in range(len(self.cells.headers) - 1))
        answers = min(figures + max(self._status_width, self.width() // 5), self.width() * 2 // 3)
        rows = self._rows.verticalHeader().width() + self._rows.horizontalHeader().length() + 2 * TIGHT
        answers = max(answers, self.width() - max(rows, self.width() // 3))
        self.setSizes([self.width() - answers, answers])
