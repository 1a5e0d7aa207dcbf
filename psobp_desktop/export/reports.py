"""Saving the report on a model."""

from pathlib import Path

from psobp_desktop.export.comparison_tables import comparison_report
from psobp_desktop.export.excel.pages import write_workbook
from psobp_desktop.export.formats import writer_for
from psobp_desktop.export.model_report import model_report
from psobp_desktop.files import saving
from psobp_desktop.modelling.comparison.record import Comparison
from psobp_desktop.modelling.run import Run

_WRITERS = {".xlsx": write_workbook}

REPORT_SUFFIXES = tuple(_WRITERS)


def check_report_name(path: Path) -> None:
    writer_for(path, _WRITERS)


def save_comparison_report(comparison: Comparison, path: Path) -> None:
    write = writer_for(path, _WRITERS)
    with saving(path) as file:
        write(comparison_report(comparison), file)


def save_report(run: Run, path: Path) -> None:
    write = writer_for(path, _WRITERS)
    with saving(path) as file:
        write(model_report(run), file)
