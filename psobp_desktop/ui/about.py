"""The About dialog."""

from PySide6.QtWidgets import QDialog, QWidget

from psobp_desktop import APP_NAME, __version__
from psobp_desktop.language import _
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, label, picture, row


def show_about(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(_("About"))
    words = column(
        label(f"{APP_NAME} {__version__}", "title"),
        label(_("Prediction models from your tables. Your data never leaves this PC.")),
    )
    close = row(STRETCH, button(_("Close"), dialog.accept))
    dialog.setLayout(column(row(picture("app", 48), words, spacing=MARGIN), close, margin=MARGIN))
    dialog.exec()
    dialog.deleteLater()
