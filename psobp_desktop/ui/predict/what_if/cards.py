"""A card for each input, in as many columns as fit."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLineEdit, QScrollArea, QSizePolicy

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.features.encoding import Category, Input, Quantity
from psobp_desktop.reading.typed import parse_value
from psobp_desktop.ui.predict.what_if.curves import Curves
from psobp_desktop.ui.predict.what_if.scales import value_text
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import (
    ElidedLabel,
    chooser,
    column,
    empty,
    fill,
    holding,
    ignore_wheel,
    set_look,
    tip,
)
from psobp_desktop.views.run.tables import valid_values
from psobp_desktop.views.run.what_if import Notches

_LEAST_WIDTH = 180
_CARD_HEIGHT, _LANE_HEIGHT = 82, 64


class InputCard(QFrame):
    def __init__(self, item: Input, notches: Notches, lanes: int, move: Callable[[float], object]) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._item, self._move = item, move
        self._shown = math.nan
        title = ElidedLabel("strong")
        title.setText(labelled(item.spec))
        self.curves = Curves(item, notches)
        self.curves.moved.connect(move)
        self.editor: QComboBox | QLineEdit
        if isinstance(item, Category):
            self.editor = chooser(move)
            fill(self.editor, item.levels, 0)
            ignore_wheel(self.editor)
        else:
            self.editor = QLineEdit(alignment=Qt.AlignmentFlag.AlignCenter)
            self.editor.editingFinished.connect(self._take_typed)
        self.editor.setAccessibleName(item.spec.name)
        self.editor.setToolTip(tip(valid_values(item)))
        self.setLayout(column(title, self.curves, self.editor, grow=self.curves, margin=TIGHT + 2, spacing=2))
        self.setMinimumHeight(_CARD_HEIGHT + _LANE_HEIGHT * lanes)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def show_value(self, value: float) -> None:
        if value == self.curves.value == self._shown and not self.editor.property("look"):
            return
        self.curves.value = self._shown = value
        if isinstance(self.editor, QComboBox):
            self.editor.setCurrentIndex(int(value))
        elif isinstance(self._item, Quantity):
            self.editor.setText(value_text(value, self._item, 5))
            self.editor.setToolTip(tip(valid_values(self._item)))
            set_look(self.editor, "")

    def _take_typed(self) -> None:
        if not (isinstance(self.editor, QLineEdit) and isinstance(self._item, Quantity)):
            return
        if not self.editor.isModified():
            return
        try:
            self._move(float(parse_value(self._item.spec, self.editor.text(), gap_codes=True)))
        except UserError:
            set_look(self.editor, "problem")
            self.editor.setToolTip(tip(_("not a number")))


class CardGrid(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._cards: Sequence[InputCard] = ()
        self._columns = 0
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        content = holding(self._grid)
        content.setObjectName("content")
        self.setWidget(content)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(_LEAST_WIDTH)

    def show_cards(self, cards: Sequence[InputCard]) -> None:
        empty(self._grid)
        self._cards, self._columns = cards, 0
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        count = len(self._cards)
        if not count:
            return

        def awkwardness(columns: int) -> float:
            rows = math.ceil(count / columns)
            height = max(self.height() / rows, self._cards[0].minimumHeight() + GAP)
            scrolls = max(0, rows * height / max(self.height(), 1) - 1.03)
            shape = abs(math.log(max(self.width(), 1) / columns / height / 1.2))
            return shape + 4 * scrolls + (rows * columns - count) / count

        columns = min(range(1, max(1, min(count, self.width() // _LEAST_WIDTH)) + 1), key=awkwardness)
        if columns != self._columns:
            self._columns = columns
            for place, card in enumerate(self._cards):
                self._grid.removeWidget(card)
                self._grid.addWidget(card, *divmod(place, columns))
