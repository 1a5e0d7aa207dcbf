"""Which rows are which, and the choice behind it."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.core.sampling import subsample
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.settings import changed, declared
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.theme import TIGHT, colour
from psobp_desktop.ui.widgets.basics import ElidedLabel, chooser, column, fill, label, row, tip
from psobp_desktop.views.data.shown_rows import shown_parts
from psobp_desktop.views.run.charts import PART_COLOURS

_ORDER = declared()["order"]


class _Strip(QWidget):
    """A bar of the table's rows from first to last, coloured by part."""

    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        self.setFixedHeight(6)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if (selection := self._data.selection) is None:
            return
        # A stretch has the colour of its first row in use, since a lab's results may be one row in a hundred.
        rows = np.arange(len(selection.parts))
        in_use = np.where(selection.parts == Part.LEFT_OUT, len(rows), rows)
        firsts = np.minimum.reduceat(in_use, subsample(rows, self.width() // 2))
        parts = np.append(shown_parts(selection), Part.LEFT_OUT)[firsts]
        starts = np.flatnonzero(np.diff(parts, prepend=-1)).tolist()
        width = self.width() / len(parts)
        with QPainter(self) as painter:
            for start, stop in zip(starts, [*starts[1:], len(parts)], strict=True):
                wash = QColor(PART_COLOURS.get(Part(parts[start])) or colour("line"))
                painter.fillRect(QRectF(start * width, 0, (stop - start) * width, self.height()), wash)


class SplitBar(QFrame):
    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        self.summary, self._strip = ElidedLabel("muted"), _Strip(data)
        self._strip.setToolTip(
            tip(_("The rows from first to last. Blue: training. Green: validation. Red: test."))
        )
        self.order = chooser(self._choose)
        self.order.setMinimumWidth(108)
        self.order.setToolTip(tip(_ORDER.help))
        self.order.setAccessibleName(str(_ORDER.label))
        words = column(self._strip, self.summary, spacing=TIGHT)
        self.setLayout(row(words, label(str(_ORDER.label)), self.order, grow=words))
        data.selection_changed.connect(self._show)
        self._show()

    def _choose(self, index: int) -> None:
        self._data.set_settings(changed(self._data.recipe.settings, {"order": list(_ORDER.choices)[index]}))

    def _show(self) -> None:
        fill(
            self.order,
            map(str, _ORDER.choices.values()),
            list(_ORDER.choices).index(self._data.recipe.settings.order),
        )
        selection = self._data.selection
        kind = _("Soft sensor") + " · " if selection and selection.log else ""
        self.summary.setText(f"{kind}{selection.summary}" if selection else "")
        self._strip.update()
