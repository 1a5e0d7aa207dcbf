"""Which inputs moved a target's value, and by how much."""

from PySide6.QtWidgets import QFrame, QGridLayout

from psobp_desktop.core.language import _
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import ElidedLabel, column, label
from psobp_desktop.views.monitor.screen import MOST_MOVERS, MoverText


class MoverList(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.title, self._none = label(look="strong", wrap=True), label(_("No input has moved it."), "muted")
        self.lines = [
            (ElidedLabel(), label(look="muted"), label(look="strong")) for _line in range(MOST_MOVERS)
        ]
        grid = QGridLayout()
        grid.setSpacing(TIGHT)
        grid.setHorizontalSpacing(GAP)
        grid.setColumnStretch(0, 1)
        for place, line in enumerate(self.lines):
            for position, part in enumerate(line):
                grid.addWidget(part, place, position)
        self.setLayout(column(self.title, self._none, grid, margin=GAP, spacing=TIGHT))

    def show_movers(self, title: str, movers: list[MoverText]) -> None:
        self.setVisible(bool(title))
        self.title.setText(title)
        self._none.setVisible(not movers)
        for place, line in enumerate(self.lines):
            for position, part in enumerate(line):
                part.setVisible(place < len(movers))
                part.setText(movers[place][position] if place < len(movers) else "")
