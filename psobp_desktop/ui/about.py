"""The About dialog, with the licences of third-party work."""

from PySide6.QtWidgets import QDialog, QListWidget, QPlainTextEdit, QWidget

from psobp_desktop import APP_NAME, __version__
from psobp_desktop.core.language import _
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, label, picture, row, run_modal


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        from psobp_desktop.core.licences import licences

        super().__init__(parent)
        self.setWindowTitle(_("About"))
        texts = licences()
        self.titles, self.licence = QListWidget(), QPlainTextEdit(readOnly=True)
        self.titles.setFixedWidth(210)
        self.titles.addItems(list(texts))
        self.titles.currentTextChanged.connect(lambda title: self.licence.setPlainText(texts[title]))
        self.titles.setCurrentRow(0)
        words = column(
            label(f"{APP_NAME} {__version__}", "title"),
            label(_("Prediction models from your tables. Your data never leaves this PC.")),
        )
        heading = row(picture("app", 48), words, grow=words, spacing=MARGIN)
        body = row(self.titles, self.licence)
        close = row(STRETCH, button(_("Close"), self.accept))
        caption = label(_("Third-party licences"), "strong")
        self.setLayout(column(heading, caption, body, close, grow=body, margin=MARGIN))
        self.resize(860, 500)


def show_about(parent: QWidget) -> None:
    run_modal(AboutDialog(parent))
