"""What the window shows before a file is open."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QSizePolicy

from psobp_desktop import APP_NAME
from psobp_desktop.core.language import _
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.theme import GAP, MARGIN, TIGHT
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, holding, label, picture, row, tip
from psobp_desktop.ui.workspace import Workspace

_MOST_RECENT, _MOST_STUDIES = 6, 4


class StartPage(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._jobs, self._preferences = jobs, workspace.preferences
        self.open_button = button(_("Open…"), jobs.open, "open", "primary")
        self.open_button.setMinimumSize(150, 36)
        self.template_button = button(
            _("Create a workbook for training data…"), jobs.save_training_template, "table", "link"
        )
        self.paste_button = button(_("Paste cells copied from Excel"), jobs.paste_table, "paste", "link")
        self.paste_button.setShortcut(QKeySequence("Ctrl+V"))
        self.sample_buttons: list[QPushButton] = []
        centred = [
            picture("app", 56),
            label(APP_NAME, "banner"),
            label(_("Drop an Excel or CSV file here, or a saved study or model."), "title"),
            label(_("One row for each sample, one column for each quantity."), "muted"),
            self.open_button,
            self.paste_button,
            self.template_button,
        ]
        drop_area = holding(
            column(
                STRETCH,
                *(row(STRETCH, item, STRETCH) for item in centred),
                STRETCH,
                margin=MARGIN,
                spacing=MARGIN,
            ),
            "drop",
        )
        side = holding(
            column(self._samples(), self._recent_files(), STRETCH, margin=MARGIN + TIGHT, spacing=2 * GAP),
            "card",
        )
        side.setFixedWidth(330)
        content = holding(row(drop_area, side, grow=drop_area, spacing=MARGIN))
        content.setMaximumSize(1100, 560)
        content.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setLayout(row(content, margin=MARGIN))

    def _samples(self) -> QLayout:
        layout = column(label(_("Try a sample"), "strong"), spacing=0)
        for sample in SAMPLES:
            link = button(str(sample.title), partial(self._jobs.open_path, sample.path), "chart", "link")
            link.setToolTip(tip(sample.description))
            self.sample_buttons.append(link)
            layout.addWidget(link)
        return layout

    def _recent_files(self) -> QLayout:
        """Links to recent studies and then to other files, as many as fit the page."""
        studies = self._preferences.recent_studies[:_MOST_STUDIES]
        files = self._preferences.recent_files[: _MOST_RECENT - len(studies)]
        layout = column(spacing=0)
        if studies:
            self._list(layout, _("Recent studies"), studies, "save")
            layout.addSpacing(2 * GAP)
        if files or not studies:
            self._list(layout, _("Recent files"), files, "open")
        if not files and not studies:
            layout.addSpacing(TIGHT)
            layout.addWidget(label(_("Files that you open are listed here."), "muted"))
        return layout

    def _list(self, layout: QLayout, heading: str, names: list[str], icon_name: str) -> None:
        layout.addWidget(label(heading, "strong"))
        for path in map(Path, names):
            link = button(path.name, partial(self._jobs.open_path, path), icon_name, "link")
            link.setToolTip(tip(path))
            layout.addWidget(link)
