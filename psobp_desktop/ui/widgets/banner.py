"""Inline messages."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.core.table import Question, ReadOptions
from psobp_desktop.ui.theme import GAP, icon
from psobp_desktop.ui.widgets.basics import button, column, empty, holding, label, row, set_look, tip

_MOST_LINES = 3
_LEAST_STACK_HEIGHT = 24
_CHANGES = (QEvent.Type.ShowToParent, QEvent.Type.HideToParent, QEvent.Type.LayoutRequest, QEvent.Type.Resize)


class Banner(QFrame):
    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self.hide()
        self._symbol = label()
        self.headline = label(look="title", wrap=True)
        self.words = label(wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions, self._answers = row(), row()
        body = column(self.headline, self.words, spacing=2)
        body.addLayout(self._answers)
        layout = row(self._symbol, body, self._actions, grow=body, margin=GAP)
        if closable:
            close = button("", self.hide, "close", "link")
            close.setAccessibleName(_("Close"))
            layout.addWidget(close)
        self.setLayout(layout)

    def say(self, tone: str, words: object, headline: object = "", actions: Sequence[QWidget] = ()) -> None:
        """Show a message, or hide without words. `tone` is note, good, caution or poor."""
        set_look(self, tone)
        self._symbol.setPixmap(icon(tone, "accent" if tone == "note" else tone).pixmap(QSize(20, 20)))
        # Qt would break a line after the slash of a unit such as g/m².
        self.headline.setText(str(headline).replace("/", "/\N{WORD JOINER}"))
        self.headline.setVisible(bool(headline))
        self.words.setText(str(words or ""))
        self.setToolTip("")
        empty(self._actions)
        empty(self._answers)
        for action in actions:  # one fits beside the words; several go beneath
            (self._actions if len(actions) == 1 else self._answers).addWidget(action)
        self._answers.addStretch()
        self.setVisible(bool(words))

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        """Show the `UserError` that the block raises, or else hide."""
        try:
            yield
        except UserError as error:
            self.say("poor", error.message)
        else:
            self.hide()

    def ask(self, question: Question, answer: Callable[[ReadOptions], object]) -> None:
        """Show a question about a file, with a button for each reading."""
        buttons = [button(str(words), partial(answer, options)) for words, options in question.choices]
        self.say("caution", question.cause, actions=buttons)

    def note(self, notices: Sequence[object], unfolded: bool = False) -> None:
        lines = [str(notice) for notice in notices]
        if unfolded or len(lines) <= _MOST_LINES:
            self.say("note", "\n".join(lines))
            return
        more = button(_("Show all {count}", count=len(lines)), lambda: self.note(notices, True), look="link")
        self.say("note", "\n".join(lines[:_MOST_LINES]), actions=[more])
        self.setToolTip(tip("\n".join(lines)))


class BannerStack(QScrollArea):
    """Banners, one above another. Where room is short they scroll, and the window keeps its size."""

    def __init__(self, *banners: QWidget, gap: int = 0) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._banners, self._content = banners, holding(column(*banners, spacing=gap))
        self._content.setObjectName("content")
        self.setWidget(self._content)
        for banner in banners:
            banner.installEventFilter(self)
        if all(banner.isHidden() for banner in banners):
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _CHANGES:
            self._follow()
        return super().eventFilter(watched, event)

    def _follow(self) -> None:
        self.setHidden(all(banner.isHidden() for banner in self._banners))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(0, max(0, self._content.heightForWidth(self.width())))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, _LEAST_STACK_HEIGHT)
