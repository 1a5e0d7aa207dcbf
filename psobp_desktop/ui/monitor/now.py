"""The operator's screen: the cards above their trends, with the alarms at the side."""

import math
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from psobp_desktop.model.model import Model
from psobp_desktop.ui.monitor.alarm_list import AlarmList
from psobp_desktop.ui.monitor.card import TargetCard
from psobp_desktop.ui.monitor.movers import MoverList
from psobp_desktop.ui.monitor.trend import MonitorTrend
from psobp_desktop.ui.state.monitor import MonitorState, Screen
from psobp_desktop.ui.theme import GAP
from psobp_desktop.ui.widgets.basics import column, empty, holding, row
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.monitor.report import class_trend_chart, trend_chart
from psobp_desktop.views.monitor.screen import card_text, mover_texts
from psobp_desktop.views.run.forecast import forecast_chart

_MOST_ACROSS = 4  # cards
_SMALLEST_TREND = 480, 230  # pixels. Where not every target has that, the chosen one's is shown alone
_SIDE_WIDTHS = 290, 440
_ROOMY_SIDE = 360


class NowView(QFrame):
    def __init__(self, state: MonitorState) -> None:
        super().__init__()
        self._state, self.target = state, 0
        self._drawn: Screen | None = None
        self._charted: list[int] = []
        self.cards: list[TargetCard] = []
        self.trends: list[MonitorTrend] = []
        self.alarms, self.movers = AlarmList(state.acknowledge), MoverList()
        self._card_grid, self._trend_grid = QGridLayout(), QGridLayout()
        for grid in (self._card_grid, self._trend_grid):
            grid.setSpacing(GAP)
        self._main = column(self._card_grid, self._trend_grid)
        self._side = holding(column(self.alarms, self.movers, grow=self.alarms))
        self.setLayout(row(self._main, self._side, grow=self._main))

    def redraw(self) -> None:
        monitor, screen = self._state.monitor, self._state.screen
        if monitor is None or screen is None:
            return
        self._have_cards(len(screen.present.targets))
        shown = self._charted_targets()
        if screen is not self._drawn or shown != self._charted:  # the clock alone changes no trend
            self._drawn, self._charted = screen, shown
            self._have_trends(len(shown))
            for view, target in zip(self.trends, shown, strict=True):
                if head := monitor.run.model.class_head:
                    view.show_chances(class_trend_chart(screen.trend, head))
                else:
                    view.show_trend(_chart(monitor.run.model, screen, target))
        for target, card in enumerate(self.cards):
            card.show_text(card_text(monitor.run, screen.present, target, self._state.now()))
            card.set_chosen(target == self.target and len(self.cards) > 1)
        self.alarms.show_alarms(screen.present.alarms)
        self.movers.show_movers(*mover_texts(monitor.run, screen.present, self.target))

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrowest, widest = _SIDE_WIDTHS
        self._side.setFixedWidth(min(max(narrowest, self.width() // 5), widest))
        larger = "QLabel, QPushButton { font-size: 16px }" if self._side.width() >= _ROOMY_SIDE else ""
        if larger != self._side.styleSheet():
            self._side.setStyleSheet(larger)
        self.redraw()

    def _choose(self, target: int) -> None:
        self.target = target
        self.redraw()

    def _have_cards(self, count: int) -> None:
        if count == len(self.cards):
            return
        empty(self._card_grid)
        self.cards, self.target = [TargetCard() for _target in range(count)], 0
        lines = math.ceil(count / _MOST_ACROSS)
        for target, card in enumerate(self.cards):
            card.clicked.connect(partial(self._choose, target))
            self._card_grid.addWidget(card, *divmod(target, math.ceil(count / lines)))
        self._main.setStretch(0, 4 * lines)
        self._main.setStretch(1, 5)

    def _charted_targets(self) -> list[int]:
        count, (width, height) = len(self.cards), _SMALLEST_TREND
        across = min(2, (self.width() - self._side.width()) // width)
        share = self._main.stretch(1) / (self._main.stretch(0) + self._main.stretch(1))
        room = across * int(share * self.height() // height)
        return list(range(count)) if count <= room else [self.target]

    def _have_trends(self, count: int) -> None:
        if count != len(self.trends):
            empty(self._trend_grid)
            self.trends = [MonitorTrend() for _target in range(count)]
            for place, view in enumerate(self.trends):
                last_alone = place == count - 1 and count % 2
                self._trend_grid.addWidget(view, *divmod(place, 2), 1, 2 if last_alone else 1)


def _chart(model: Model, screen: Screen, target: int) -> Chart:
    if outlook := screen.present.outlook:
        return forecast_chart(model, outlook.prediction, target, "", outlook.rows)
    return trend_chart(screen.trend, target, model.target_specs[target])
