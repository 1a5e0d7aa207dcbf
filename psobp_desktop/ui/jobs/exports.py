"""Exporting the current model as a calculator or a program."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from psobp_desktop.codegen import EXPORT_FORMATS, export_notes, save_export
from psobp_desktop.core.language import _, text
from psobp_desktop.study.study import KeptRun
from psobp_desktop.ui.jobs.base import FileJobs, file_stem
from psobp_desktop.ui.widgets.basics import run_modal
from psobp_desktop.ui.widgets.file_dialogs import ask_where_to_save


class ExportJobs(FileJobs):
    def list_exports(self, menu: QMenu) -> QMenu:
        for suffix, form in EXPORT_FORMATS.items():
            menu.addAction(f"{form.label}…", partial(self.export_model, suffix))
        return menu

    def export_model(self, suffix: str) -> None:
        if kept := self._workspace.runs.current:
            self._workspace.tasks.start(
                "export",
                text("Preparing the export…"),
                lambda _stop: export_notes(kept.run, suffix),
                partial(self._ask_to_export, kept, suffix),
                on_problem=self._workspace.problem.emit,
            )

    def _ask_to_export(self, kept: KeptRun, suffix: str, notes: list[str]) -> None:
        from psobp_desktop.codegen.names import identifier
        from psobp_desktop.ui.results.export_dialog import ExportDialog

        self._workspace.tasks.changed.emit()  # or the ended task stays in the status bar behind the dialogs
        run, form = kept.run, EXPORT_FORMATS[suffix]
        if notes or form.has_identifiers:
            dialog = ExportDialog(self._window, run, form, notes)
            if not run_modal(dialog):
                return
            if dialog.names != run.export_names:
                run, study = replace(run, export_names=dialog.names), self._workspace.study
                study.change(study.now.with_run_changed(kept.number, run=run, edited=True))
        # MATLAB and Python call a file by its name.
        stem = (
            f"{file_stem(run)} - {form.label}" if suffix == ".xlsx" else identifier("model", file_stem(run))
        )
        if path := ask_where_to_save(
            self._window, _("Export the model"), stem, {suffix: form.label}, self._folder
        ):
            self._workspace.save(path, lambda _stop: save_export(run, path))
