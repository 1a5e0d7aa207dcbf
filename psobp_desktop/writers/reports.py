"""Saving a `Document` as Excel, PDF or Word, by the ending of the file's name."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from pkgutil import resolve_name
from threading import Event
from typing import BinaryIO

from psobp_desktop.core.files import saving
from psobp_desktop.core.language import _
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.study.files.preferences import Letterhead, Preferences
from psobp_desktop.study.letterhead import letterhead_of
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.comparison.report import comparison_report
from psobp_desktop.views.document import Document
from psobp_desktop.views.model_report.further_sections import ALWAYS_IN_WORKBOOKS
from psobp_desktop.views.model_report.report import model_report
from psobp_desktop.writers.formats import check_suffix, writer_for

# By name, so that a workbook loads no Qt.
_WRITERS = {
    ".xlsx": "excel.document:write_workbook",
    ".pdf": "paged.pdf:write_pdf",
    ".docx": "paged.word:write_word",
}

REPORT_SUFFIXES = tuple(_WRITERS)
PAGED_SUFFIXES = (".pdf", ".docx")


def save_document(
    document: Document, path: Path, stop: Event | None = None, letterhead: Letterhead | None = None
) -> None:
    """Save a document in the format that the name's ending gives; by default under the stored letterhead."""
    write = _writer(path)
    with saving(path) as file:
        write(headed(document, letterhead), file, stop)


def save_report(
    run: Run,
    path: Path,
    stop: Event | None = None,
    letterhead: Letterhead | None = None,
    sections: Collection[str] = (),
    table: Table | None = None,
    grade_column: str = "",
) -> None:
    """Save a model's report with these further sections. Sheets cost no paper, so a workbook has most."""
    check_report_name(path)
    if path.suffix.lower() not in PAGED_SUFFIXES:
        sections = {*sections, *ALWAYS_IN_WORKBOOKS}
    letterhead = letterhead or letterhead_of(run, Preferences.load())
    save_document(model_report(run, table, grade_column, sections), path, stop, letterhead)


def save_comparison_report(comparison: Comparison, path: Path, stop: Event | None = None) -> None:
    save_document(comparison_report(comparison), path, stop)


def prepare_drawing(path: Path) -> None:
    """Load Qt's drawing on the GUI thread, before a worker saves: two threads must not do that at once."""
    if path.suffix.lower() in PAGED_SUFFIXES:
        _writer(path.with_suffix(".pdf"))
        resolve_name(f"{__package__}.paged.font:shipped_font")()


def check_report_name(path: Path) -> None:
    check_suffix(path, REPORT_SUFFIXES)


def headed(document: Document, letterhead: Letterhead | None) -> Document:
    """A document under a letterhead. Its own title stays in view, to say what kind of report it is."""
    letterhead = letterhead or Preferences.load().letterhead
    facts = [
        letterhead.plant and _("Plant: {name}", name=letterhead.plant),
        letterhead.author and _("Author: {name}", name=letterhead.author),
        f"{datetime.now():%Y-%m-%d %H:%M}",
    ]
    lines = [letterhead.title and document.title, "  ·  ".join(filter(None, facts))]
    byline = "\n".join(filter(None, lines))
    return replace(document, title=letterhead.title or document.title, byline=byline, logo=letterhead.logo)


def _writer(path: Path) -> Callable[[Document, BinaryIO, Event | None], None]:
    return resolve_name(f"{__package__}.{writer_for(path, _WRITERS)}")
