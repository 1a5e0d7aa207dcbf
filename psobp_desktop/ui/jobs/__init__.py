"""The jobs that begin with a question, most of them about a file. Menus and tabs share them."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from psobp_desktop.core.language import _
from psobp_desktop.reading import SUFFIXES
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources
from psobp_desktop.study.files.model_file import SUFFIX, save_run
from psobp_desktop.study.files.study_file import STUDY_SUFFIX
from psobp_desktop.ui.jobs.base import file_stem
from psobp_desktop.ui.jobs.exports import ExportJobs
from psobp_desktop.ui.jobs.reports import ReportJobs
from psobp_desktop.ui.jobs.study import StudyJobs
from psobp_desktop.ui.widgets.basics import run_modal
from psobp_desktop.ui.widgets.cell_view import copied
from psobp_desktop.ui.widgets.file_dialogs import ask_for_files, ask_for_folder
from psobp_desktop.ui.workspace import Workspace


class Jobs(ReportJobs, ExportJobs):
    """All the jobs. Those defined here open tables and models, and change and save a model."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window, workspace)
        self.study = StudyJobs(window, workspace, self.save_model)

    def open(self) -> None:
        title, folder = _("Open data, a study or a model"), self._folder
        if paths := ask_for_files(self._window, title, [*SUFFIXES, STUDY_SUFFIX, SUFFIX], folder):
            self.open_path(*paths)

    def open_folder(self) -> None:
        if path := ask_for_folder(self._window, _("Open a folder…"), self._folder):
            self.open_path(path)

    def open_path(self, path: Path, *more: Path) -> None:
        """Open a file. A model joins the study; anything else ends it, so its work is guarded first."""
        suffix, open_it = path.suffix.lower(), partial(self._workspace.open, path, *more)
        if suffix == SUFFIX:
            open_it()
        else:
            self.study.leave(open_it, for_table=suffix != STUDY_SUFFIX)

    def open_model(self) -> None:
        if path := self._ask_to_open(_("Open a model"), [SUFFIX]):
            self._workspace.runs.open(path)

    def paste_table(self) -> None:
        self.study.leave(partial(self._workspace.data.paste, copied()), for_table=True)

    def refresh(self) -> None:
        """Read the sources again. If the first has been moved or renamed, ask where it is now."""
        if (sources := self._workspace.data.sources) and not sources.main.exists():
            self.refresh_from(_("{name} is missing. Choose the file to read instead", name=sources.main.name))
        else:
            self._workspace.data.refresh()

    def refresh_from(self, title: str) -> None:
        if path := self._ask_to_open(title, SUFFIXES):
            self._workspace.data.refresh(path)

    def set_up_like_model(self) -> None:
        """Set the open table up the way the current model was made, or else one that the user chooses."""
        data, kept = self._workspace.data, self._workspace.runs.current
        if kept and data.table is not None:
            data.set_up_like(kept.run)
        elif kept and (path := self._ask_to_open(_("Open the table to set up"), SUFFIXES)):
            self.study.leave(partial(data.open, path, kept.run), for_table=True)

    def append_files(self) -> None:
        self._workspace.data.add(*map(RowSource, self.ask_for_tables(_("Append files…"))))

    def append_folder(self) -> None:
        if path := ask_for_folder(self._window, _("Append a folder…"), self._folder):
            self._workspace.data.add(RowSource(path))

    def join_file(self) -> None:
        self._workspace.data.add(*map(Join, self.ask_for_tables(_("Join a file…"))))

    def predict_file(self) -> None:
        if paths := self.ask_for_tables(_("Open the rows to predict")):
            self._workspace.predictions.predict_sources(Sources.of(*paths))

    def join_to_predict(self) -> None:
        state = self._workspace.predictions
        if (sources := state.refused or state.sources) and (paths := self.ask_for_tables(_("Join a file…"))):
            state.predict_sources(sources.adding(*map(Join, paths)))

    def save_model(self, then: Callable[[], object] | None = None) -> None:
        workspace, kept = self._workspace, self._workspace.runs.current
        if kept is None:
            return
        stem = kept.path.stem if kept.path else file_stem(kept.run)
        if kept.predecessor and not kept.path:
            stem = next((path.stem for path in workspace.study.now.earlier_paths(kept)), stem)
            stem = re.sub(r" [\d-]{10} \d{6}$", "", stem) + f" {datetime.now():%Y-%m-%d %H%M%S}"
        if (path := self.ask_to_save(_("Save model"), stem, [SUFFIX])) is None:
            return

        def saved() -> None:
            study = workspace.study.now
            if any(listed.run is kept.run for listed in study.runs):  # unless it has changed meanwhile
                workspace.study.change(study.with_run_saved(kept.number, path.absolute()))
            workspace.preferences.remember(path)
            if then:
                then()

        workspace.save(path, lambda _stop: save_run(kept.run, path), saved)

    def edit_limits(self) -> None:
        from psobp_desktop.ui.predict.limits_dialog import LimitsDialog

        if kept := self._workspace.runs.current:
            dialog = LimitsDialog(self._window, kept.run.model)
            if run_modal(dialog):
                self._workspace.set_limits(dialog.limits)
