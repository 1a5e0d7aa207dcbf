"""Small builders that give every tab the same look."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QWidget,
)

from psobp_desktop.core.language import _
from psobp_desktop.core.table import Table
from psobp_desktop.ui.theme import GAP, MARGIN, TIGHT, icon

_NARROWEST_TAB = 988  # pixels, in the smallest window
_MOST_SIDE_GROWTH = 1.7

STRETCH = None
Item = QWidget | QLayout | None


def set_look(widget: QWidget, look: str) -> None:
    """Choose among the looks in style.qss."""
    if (widget.property("look") or "") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def tip(words: object) -> str:
    """The words as a tooltip, escaped: Qt would take a user's "<b>" for markup."""
    return f"<qt>{html.escape(str(words))}</qt>".replace("\n", "<br>")


def literal(words: str) -> str:
    """The words escaped for a button or a menu, where Qt takes "&" for a shortcut."""
    return words.replace("&", "&&")


def label(words: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(words, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("look", look)
    if wrap:
        widget.setMinimumWidth(40)  # a long name without spaces must not widen the window
    return widget


class ElidedLabel(QLabel):
    """One line that gives way to the layout; the whole text is in its tooltip."""

    def __init__(self, look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, words: str) -> None:
        super().setText(" ".join(words.split()))
        self.setToolTip(tip(words))

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def button(words: str, on_click: Callable[[], object], icon_name: str = "", look: str = "") -> QPushButton:
    widget = QPushButton(literal(words))
    widget.setProperty("look", look)
    if icon_name:
        widget.setIcon(icon(icon_name, {"primary": "on_accent", "link": "accent"}.get(look, "muted")))
    widget.clicked.connect(lambda: on_click())
    return widget


def tool(icon_name: str, on_click: Callable[[], object], name: str, keys: str = "") -> QPushButton:
    """A button that shows only its icon."""
    widget = button("", on_click, icon_name, "link")
    widget.setShortcut(QKeySequence(keys))
    widget.setAccessibleName(name)
    widget.setToolTip(tip(f"{name} ({keys})" if keys else name))
    return widget


def chooser(on_choice: Callable[[int], object]) -> QComboBox:
    widget = QComboBox(minimumContentsLength=6, maxVisibleItems=16)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.activated.connect(on_choice)
    return widget


def fill(widget: QComboBox, choices: Iterable[str], current: int) -> None:
    widget.clear()
    widget.addItems([" ".join(choice.split()) for choice in choices])
    widget.setCurrentIndex(current)


def fill_sheets(widget: QComboBox, table: Table | None) -> bool:
    """List a table's sheets, with the one that was read as the choice. Returns whether there are others."""
    sheets, sheet = (table.sheets, table.options.sheet) if table is not None else ((), None)
    fill(widget, sheets, sheets.index(sheet) if sheet in sheets else -1)
    return len(sheets) > 1


class _WheelFilter(QObject):
    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if is_wheel := event.type() == QEvent.Type.Wheel:
            event.ignore()
        return is_wheel


def ignore_wheel(widget: QWidget) -> None:
    """Let the wheel scroll the page, and never change a choice that passes under the mouse."""
    widget.installEventFilter(_WheelFilter(widget))


def run_modal(dialog: QDialog) -> bool:
    """Show a dialog until it closes, and return whether it was accepted. Read its fields at once."""
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def row(*items: Item, grow: Item = None, margin: int = 0, spacing: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, grow, margin, spacing)


def column(*items: Item, grow: Item = None, margin: int = 0, spacing: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, grow, margin, spacing)


def _box(
    direction: QBoxLayout.Direction, items: Iterable[Item], grow: Item, margin: int, spacing: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def holding(layout: QLayout, look: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
    frame.setLayout(layout)
    return frame


def page(*items: Item, grow: Item = None) -> QFrame:
    """The content of an inner tab."""
    layout = column(*items, grow=grow)
    layout.setContentsMargins(0, GAP, 0, 0)
    return holding(layout)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content.setObjectName("content")
    area.setWidget(content)
    return area


class _SideSplitter(QSplitter):
    """A splitter whose side panel grows with the window, until the user drags the handle."""

    def __init__(self, side_width: int) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=MARGIN)
        self._side_width, self._is_dragged = side_width, False
        self.splitterMoved.connect(self._keep_width)

    def _keep_width(self) -> None:
        self._is_dragged = True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._is_dragged:
            room = self.width() - self.handleWidth()
            side = round(self._side_width * min(max(room / _NARROWEST_TAB, 1), _MOST_SIDE_GROWTH))
            self.setSizes([side, room - side])


def side_and_centre(side: QLayout, centre: QLayout, side_width: int = 260) -> QLayout:
    """A side panel, `side_width` pixels wide in the smallest window, beside a tab's main content."""
    splitter = _SideSplitter(side_width)
    splitter.addWidget(holding(side))
    splitter.addWidget(holding(centre))
    splitter.setStretchFactor(1, 1)
    layout = column(splitter)
    layout.setContentsMargins(MARGIN, GAP, MARGIN, 0)
    return layout


def picture(icon_name: str, size: int, tint: str = "muted") -> QLabel:
    widget = QLabel()
    widget.setPixmap(icon(icon_name, tint).pixmap(QSize(size, size)))
    return widget


def invitation(icon_name: str, words: str, *buttons: QWidget) -> QFrame:
    """What an empty tab shows: what to do next."""
    message = label(words, "muted", wrap=True)
    message.setAlignment(Qt.AlignmentFlag.AlignCenter)
    symbol = row(STRETCH, picture(icon_name, 48, "edge"), STRETCH)
    actions = row(STRETCH, *buttons, STRETCH)
    return holding(column(STRETCH, symbol, message, actions, STRETCH, margin=MARGIN, spacing=MARGIN))


def removable(words: str, remove: Callable[[], object], edit: Callable[[], object] | None = None) -> QFrame:
    """A card that names one applied step, with a button to remove it, and perhaps one to edit it."""
    editing = [button(_("Edit"), edit, "edit", "link")] if edit else []
    caption = label(words, wrap=True)
    return holding(
        row(caption, *editing, button(_("Remove"), remove, "close", "link"), grow=caption, margin=TIGHT + 2),
        "card",
    )


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
