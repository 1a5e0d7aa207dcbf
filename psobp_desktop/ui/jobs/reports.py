"""Saving and previewing reports, predictions and workbooks to fill in.

The writers are imported late, to keep their libraries off the way to the first paint.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from psobp_desktop.core.language import _
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.ui.jobs.base import FileJobs
from psobp_desktop.ui.widgets.basics import run_modal
from psobp_desktop.views.document import Document
from psobp_desktop.views.model_report.further_sections import (
    FROM_THE_TABLE,
    MODEL_SECTIONS,
    PREDICTION_SECTIONS,
)

if TYPE_CHECKING:
    from psobp_desktop.ui.report_preview import OfferedReport


class ReportJobs(FileJobs):
    def save_report(self) -> None:
        from psobp_desktop.writers.reports import REPORT_SUFFIXES, save_report

        workspace = self._workspace
        if kept := workspace.runs.current:
            write = partial(
                save_report,
                letterhead=workspace.letterhead,
                sections=workspace.preferences.sections.get("model", []),
                table=workspace.runs.table_of_labels(kept),
                grade_column=workspace.study.now.grade_column,
            )
            self._save_for_run(_("Model report"), REPORT_SUFFIXES, write)

    def preview_report(self) -> None:
        from psobp_desktop.ui.report_preview import OfferedReport
        from psobp_desktop.views.model_report.report import model_report

        runs, grade_column = self._workspace.runs, self._workspace.study.now.grade_column
        if kept := runs.current:
            table = runs.table_of_labels(kept)
            compose = partial(model_report, kept.run, table, grade_column)
            offered = {
                name: words
                for name, words in MODEL_SECTIONS.items()
                if name != "comparison" or kept.run.comparison
            }
            lacking = FROM_THE_TABLE if table is None else ()
            self._preview(OfferedReport("model", offered, compose, self.save_report, lacking))

    def save_predictions(self, prediction: Prediction | None) -> None:
        from psobp_desktop.writers.predictions import PREDICTION_SUFFIXES, save_predictions

        letterhead = self._workspace.letterhead
        sections = self._workspace.preferences.sections.get("predictions", [])
        if prediction is not None:
            self._save_for_run(
                _("Predictions"),
                PREDICTION_SUFFIXES,
                lambda run, path, stop: save_predictions(run, prediction, path, stop, letterhead, sections),
            )

    def preview_predictions(self, prediction: Prediction | None) -> None:
        from psobp_desktop.ui.report_preview import OfferedReport
        from psobp_desktop.views.predictions.report import prediction_report

        if prediction is not None and (kept := self._workspace.runs.current):
            compose = partial(prediction_report, kept.run, prediction)
            save = partial(self.save_predictions, prediction)
            self._preview(OfferedReport("predictions", PREDICTION_SECTIONS, compose, save))

    def _preview(self, report: "OfferedReport") -> None:
        from psobp_desktop.ui.report_preview import ReportPreview

        run_modal(ReportPreview(self._window, self._workspace, report))

    def edit_report_details(self) -> None:
        from psobp_desktop.ui.report_details import ReportDetails

        run_modal(ReportDetails(self._window, self._workspace))

    def save_document(self, title: str, compose: Callable[[], Document]) -> None:
        from psobp_desktop.writers.reports import REPORT_SUFFIXES, save_document

        letterhead = self._workspace.letterhead
        self._save_for_run(
            title, REPORT_SUFFIXES, lambda _run, path, stop: save_document(compose(), path, stop, letterhead)
        )

    def save_comparison_report(self) -> None:
        from psobp_desktop.writers.reports import REPORT_SUFFIXES, save_comparison_report

        comparison, title = self._workspace.comparing.comparison, _("Comparison of methods")
        if comparison and (path := self.ask_to_save(title, title, REPORT_SUFFIXES)):
            self._workspace.save(path, lambda stop: save_comparison_report(comparison, path, stop))

    def save_prepared_table(self) -> None:
        from psobp_desktop.writers.prepared_table import TABLE_SUFFIXES, save_prepared_table

        study, title = self._workspace.study.now, _("Prepared table")
        if study.has_table and (path := self.ask_to_save(title, title, TABLE_SUFFIXES)):
            self._workspace.save(path, lambda stop: save_prepared_table(study, path, stop))

    def save_entry_workbook(self) -> None:
        from psobp_desktop.writers.templates import save_entry_workbook

        self._save_for_run(
            _("Entry workbook"), [".xlsx"], lambda run, path, _stop: save_entry_workbook(run.model, path)
        )

    def save_training_template(self) -> None:
        from psobp_desktop.writers.templates import save_training_template

        if path := self.ask_to_save(_("Training data"), _("Training data"), [".xlsx"]):
            self._workspace.save(path, lambda _stop: save_training_template(path))
