"""The dialog that shows a report's pages, with the sections to tick, and saves or prints it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPageSize, QPixmap
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QCheckBox, QDialog, QLabel, QWidget

from psobp_desktop.core.language import Text, _, text
from psobp_desktop.ui.report_details import ReportDetails
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    empty,
    holding,
    label,
    row,
    run_modal,
    scrolling,
    tip,
)
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.document import Document
from psobp_desktop.writers.paged.font import shipped_font
from psobp_desktop.writers.paged.pdf import PagedDocument
from psobp_desktop.writers.reports import headed

_LANE = "report preview"
_PAGE_WIDTH = 690  # pixels
_MOST_SHOWN_PAGES = 30  # each is a picture in memory


@dataclass(frozen=True)
class OfferedReport:
    """A report that the preview can show."""

    kind: str  # under which the preferences remember its ticks
    sections: Mapping[str, Text]
    compose: Callable[[Collection[str]], Document]  # called off the GUI thread
    save: Callable[[], object]
    unavailable: Collection[str] = ()  # sections for which the model's table is lacking


class ReportPreview(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, report: OfferedReport) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Preview"))
        self._workspace, self._report = workspace, report
        shipped_font()  # it must be loaded on the GUI thread
        ticked = workspace.preferences.sections.get(report.kind, [])
        self.ticks = {name: QCheckBox(str(words)) for name, words in report.sections.items()}
        for name, box in self.ticks.items():
            box.setChecked(name in ticked)
            box.toggled.connect(self._tick)
            if name in report.unavailable:
                box.setToolTip(tip(_("Needs the model's study.")))
        self.count = label(look="muted", wrap=True)
        self.details_button = button(_("Report details…"), self._edit_details, "edit")
        self.save_button = button(_("Save…"), self._save, "save", "primary")
        self.save_button.setDefault(True)
        self.print_button = button(_("Print…"), self._print)
        self.sheets = column(margin=MARGIN)
        self.sheets.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        side = column(
            label(_("Further sections"), "strong"),
            *self.ticks.values(),
            STRETCH,
            self.count,
            self.details_button,
            row(self.save_button, self.print_button),
            button(_("Close"), self.reject),
        )
        desk = scrolling(holding(self.sheets))
        self.setLayout(row(side, desk, grow=desk, margin=MARGIN))
        self.resize(1000, max(480, parent.height() - 40))
        self.finished.connect(lambda: workspace.tasks.drop(_LANE))
        self._lay_out()

    def _pages(self) -> Callable[[Event], PagedDocument]:
        """The work of laying the report out as it is now, for another thread."""
        compose, letterhead = partial(self._report.compose, self._ticked()), self._workspace.letterhead
        return lambda stop: PagedDocument(headed(compose(), letterhead), stop)

    def _ticked(self) -> list[str]:
        return [name for name, box in self.ticks.items() if box.isChecked()]

    def _tick(self) -> None:
        self._workspace.preferences.sections[self._report.kind] = self._ticked()
        self._workspace.preferences.save()
        self._lay_out()

    def _lay_out(self) -> None:
        lay_out, width = self._pages(), round(_PAGE_WIDTH * self.devicePixelRatioF())

        def work(stop: Event) -> tuple[int, list[QImage]]:
            pages = lay_out(stop)
            shown = range(1, min(len(pages), _MOST_SHOWN_PAGES) + 1)
            return len(pages), [pages.picture(number, width) for number in shown]

        self.count.setText(_("Laying out the pages…"))
        self.print_button.setEnabled(False)
        self._workspace.tasks.start(
            _LANE, None, work, self._show, on_problem=lambda words: self.count.setText(str(words)), owner=self
        )

    def _show(self, laid_out: tuple[int, list[QImage]]) -> None:
        self._page_count, pictures = laid_out
        empty(self.sheets)
        for picture in pictures:
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            sheet = QLabel(pixmap=QPixmap.fromImage(picture))
            sheet.setFixedSize(picture.deviceIndependentSize().toSize())
            self.sheets.addWidget(sheet)
        if len(pictures) < self._page_count:
            words = _(
                "Pages: {count}. The first {shown} are shown.", count=self._page_count, shown=len(pictures)
            )
        else:
            words = _("Pages: {count}", count=self._page_count)
        self.count.setText(words)
        self.print_button.setEnabled(True)

    def _edit_details(self) -> None:
        if run_modal(ReportDetails(self, self._workspace)):
            self._lay_out()

    def _save(self) -> None:
        self.accept()  # the window shows the progress, and any problem
        self._report.save()

    def _print(self) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        printer.setFullPage(True)  # the pages have margins of their own
        dialog = QPrintDialog(printer, self)
        dialog.setMinMax(1, self._page_count)
        if not run_modal(dialog):
            return
        ranges, lay_out = printer.pageRanges(), self._pages()
        numbers = [n for n in range(1, self._page_count + 1) if ranges.isEmpty() or ranges.contains(n)]
        numbers *= 1 if printer.supportsMultipleCopies() else printer.copyCount()
        self.accept()
        self._workspace.tasks.start(
            f"print {id(printer)}",
            text("Printing…"),
            lambda stop: lay_out(stop).paint_on(printer, numbers),
            lambda _nothing: None,
        )
