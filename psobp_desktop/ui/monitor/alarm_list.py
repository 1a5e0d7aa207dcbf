"""The alarms in plain words, each with a button to acknowledge it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.study.monitoring.alarms import Alarm
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, empty, holding, label, row, scrolling
from psobp_desktop.views.monitor.screen import alarm_times


class AlarmList(QFrame):
    def __init__(self, acknowledge: Callable[[Sequence[int]], object]) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._acknowledge = acknowledge
        self.alarms: list[Alarm] = []
        self.all_button = button(_("Acknowledge all"), lambda: acknowledge(self._unseen), look="link")
        self._none, self._items = label(_("No alarms"), "muted"), column(spacing=TIGHT)
        area = scrolling(holding(column(self._items, self._none, STRETCH, spacing=0)))
        heading = row(label(_("Alarms"), "strong"), STRETCH, self.all_button)
        self.setLayout(column(heading, area, grow=area, margin=GAP, spacing=TIGHT))
        self.all_button.hide()

    @property
    def _unseen(self) -> list[int]:
        return [alarm.id for alarm in self.alarms if not alarm.acknowledged]

    def show_alarms(self, alarms: list[Alarm]) -> None:
        if alarms == self.alarms:
            return  # or a button would vanish under the pointer
        self.alarms = alarms
        empty(self._items)
        for alarm in alarms:
            self._items.addWidget(self._item(alarm))
        self._none.setVisible(not alarms)
        self.all_button.setVisible(len(self._unseen) > 1)

    def _item(self, alarm: Alarm) -> QWidget:
        """An alarm's card: coloured while the alarm stands, and bold until it is acknowledged."""
        look = "muted" if alarm.cleared else "" if alarm.acknowledged else "strong"
        times = label(alarm_times(alarm), "muted", wrap=True)
        answer = (
            label(_("Acknowledged"), "muted")
            if alarm.acknowledged
            else button(_("Acknowledge"), partial(self._acknowledge, [alarm.id]), look="link")
        )
        lines = column(
            label(str(alarm.words), look, wrap=True),
            row(times, answer, grow=times),
            margin=TIGHT + 2,
            spacing=0,
        )
        return holding(lines, "card" if alarm.cleared else alarm.tone.value)
