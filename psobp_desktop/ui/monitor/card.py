"""One target's present value, large enough to be read across the room."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy

from psobp_desktop.ui.theme import GAP, colour
from psobp_desktop.ui.widgets.basics import column, set_look
from psobp_desktop.ui.widgets.fitted_label import FittedLabel
from psobp_desktop.views.monitor.screen import CardText

_WIDE = 2.2  # the shape from which the words stand beside the value, and not beneath it


class TargetCard(QFrame):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.value = FittedLabel(bold=True), FittedLabel(0.92, bold=True)
        self.judgement = FittedLabel(0.66, bold=True)
        self.interval, self.age, self.lab, self.verdict = (FittedLabel(0.58) for _line in range(4))
        self._figure, self._words = column(spacing=0), column(spacing=0)
        for part, lines in (
            (self._figure, {self.name: 2, self.value: 7}),
            (self._words, {self.judgement: 5, self.interval: 3, self.age: 3, self.lab: 3, self.verdict: 3}),
        ):
            for line, height in lines.items():
                line.setAlignment(Qt.AlignmentFlag.AlignCenter)
                part.addWidget(line, height)
        self._halves = column(self._figure, self._words, margin=GAP, spacing=0)
        self._halves.setStretch(0, 1)
        self._halves.setStretch(1, 1)
        self.setLayout(self._halves)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._chosen = False

    def show_text(self, shown: CardText) -> None:
        tone = shown.tone.value if shown.tone else ""
        set_look(self, tone or "card")
        self.name.write(shown.name)
        self.value.write(shown.value, "edge" if shown.is_stale else tone or "ink")
        self.judgement.write(shown.judgement, tone or "muted")
        self.interval.write(shown.interval, "muted" if shown.is_stale else "ink")
        self.age.write(shown.age, "muted")
        self.lab.write(shown.lab, "muted")
        self.verdict.write(shown.verdict, shown.verdict_tone.value if shown.verdict_tone.gravity else "muted")

    def set_chosen(self, chosen: bool) -> None:
        self._chosen = chosen
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide, direction = self.width() > _WIDE * self.height(), QBoxLayout.Direction
        self._halves.setDirection(direction.LeftToRight if wide else direction.TopToBottom)
        self._halves.setSpacing(2 * GAP * wide)
        self._halves.setStretch(0, 6 if wide else 4)
        self._halves.setStretch(1, 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._chosen or self.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(colour("accent"), 2 if self._chosen else 1))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 6, 6)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)
