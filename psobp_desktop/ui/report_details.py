"""The dialog for what stands at the top of reports: the title, the plant, the author and the logo."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.study.files.preferences import Letterhead
from psobp_desktop.ui.theme import GAP, MARGIN
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, label, row
from psobp_desktop.ui.widgets.file_dialogs import ask_what_to_open
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.writers.logo_size import logo_size
from psobp_desktop.writers.paged.logo import read_logo

_LONGEST = 200


class ReportDetails(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Report details"))
        self._workspace = workspace
        known = workspace.letterhead
        self.title, self.plant, self.author = (
            QLineEdit(words, maxLength=_LONGEST) for words in (known.title, known.plant, known.author)
        )
        form = QFormLayout(horizontalSpacing=MARGIN, verticalSpacing=GAP)
        for name, editor in ((_("Title"), self.title), (_("Plant"), self.plant), (_("Author"), self.author)):
            editor.setPlaceholderText(_("Optional"))
            form.addRow(name, editor)
        self._logo, self.logo = known.logo, label(look="muted")
        self.logo_button = button(_("Choose…"), self._choose_logo, "open")
        self.no_logo_button = button(_("Remove"), lambda: self._show_logo(b""), "close")
        self.problem = label(look="muted", wrap=True)
        form.addRow(_("Logo"), row(self.logo, STRETCH, self.logo_button, self.no_logo_button))
        self.save_button = button(_("Save"), self._save, look="primary")
        self.save_button.setDefault(True)
        self.setLayout(
            column(
                label(
                    _("The title is saved with the model. The rest is remembered on this PC."),
                    "muted",
                    wrap=True,
                ),
                form,
                self.problem,
                STRETCH,
                row(STRETCH, self.save_button, button(_("Cancel"), self.reject)),
                margin=MARGIN,
            )
        )
        self._show_logo(known.logo)
        self.resize(520, self.sizeHint().height())

    def _choose_logo(self) -> None:
        folder = self._workspace.preferences.last_folder
        if path := ask_what_to_open(self, _("Choose a logo"), [".png", ".jpg", ".jpeg", ".bmp"], folder):
            self._workspace.tasks.start(
                "logo",
                None,
                lambda _stop: read_logo(path),
                self._show_logo,
                on_problem=lambda words: self.problem.setText(str(words)),
                owner=self,
            )

    def _show_logo(self, png: bytes) -> None:
        self._logo = png
        self.problem.clear()
        self.logo.clear()
        self.no_logo_button.setEnabled(bool(png))
        if png:
            width, height = map(round, logo_size(png))
            image = QImage.fromData(png).scaled(
                width, height, mode=Qt.TransformationMode.SmoothTransformation
            )
            self.logo.setPixmap(QPixmap.fromImage(image))

    def _save(self) -> None:
        title, plant, author = (editor.text().strip() for editor in (self.title, self.plant, self.author))
        self._workspace.set_report_details(
            Letterhead(title=title, plant=plant, author=author, logo=self._logo)
        )
        self.accept()
