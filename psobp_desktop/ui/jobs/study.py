"""Saving the study, and the question that guards unsaved work before another takes its place."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from psobp_desktop.core.files import NO_FILE, stamp_of
from psobp_desktop.core.language import _
from psobp_desktop.study.files.study_file import STUDY_SUFFIX
from psobp_desktop.ui.widgets.file_dialogs import ask_where_to_save, kinds_of
from psobp_desktop.ui.widgets.questions import ask
from psobp_desktop.ui.workspace import Workspace

Then = Callable[[], object]


class StudyJobs:
    def __init__(self, window: QWidget, workspace: Workspace, save_model: Callable[[Then], object]) -> None:
        self._window, self._workspace, self._save_model = window, workspace, save_model

    def save(self, then: Then | None = None) -> None:
        path = self._workspace.study.path
        # A save of this window's own that is still under way is about to change the file.
        seen = stamp_of(path) if path and not self._workspace.tasks.running(f"save {path}") else None
        if path and seen not in (None, NO_FILE, self._workspace.study.stamp):
            question = _(
                "“{name}” was saved by another window or program after you opened it.\n"
                "To overwrite it would lose those changes.",
                name=path.name,
            )
            if (answer := ask(self._window, question, [_("Save a copy…"), _("Overwrite")])) is None:
                return
            path = path if answer == 1 else None
        if path:
            self._workspace.save_study(path, then, seen)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        own = self._workspace.study.path
        folder = str(own.parent) if own else self._workspace.preferences.last_folder
        stem = Path(self._workspace.study_name).stem if own or self._workspace.data.sources else _("Study")
        if path := ask_where_to_save(self._window, _("Save study"), stem, kinds_of([STUDY_SUFFIX]), folder):
            self._workspace.save_study(path, then)

    def leave(self, then: Then, *, for_table: bool = False) -> None:
        """Call `then`, which ends the study, once its work is saved or given up.

        Models that are open without a table stay open beside a new table, so that asks nothing.
        """
        if for_table and self._workspace.study.is_models_only:
            then()
            return
        workspace = self._workspace
        if (workspace.runs.training or workspace.comparing.running) and (task := workspace.tasks.shown):
            question = _("Still at work: {task} Stop it?", task=task.label)
            if ask(self._window, question, [_("Stop")]) is None:
                return
        if self.may_discard(lambda: self.leave(then), _("Don't save")):
            then()

    def may_discard(self, after_saving: Then, refusal: str) -> bool:
        """Whether the study can go now. If the user saves it instead, `after_saving` follows."""
        study, runs = self._workspace.study, self._workspace.runs
        if not study.unsaved:
            return True
        if study.is_models_only and runs.unsaved:
            kept = runs.current if runs.current and runs.current in runs.unsaved else runs.unsaved[0]
            question = _("Save the model “{name}” first?", name=runs.name(kept))
            if others := len(runs.unsaved) - 1:
                question += "\n" + _("Other models not saved: {count}.", count=others)
            if (answer := ask(self._window, question, [_("Save…"), refusal])) == 0:
                runs.choose(kept)
                self._save_model(after_saving)
            return answer == 1
        question = _("Save the changes to “{name}”?", name=self._workspace.study_name)
        if study.path is None:
            question = _(
                "Save your work on “{name}” as a study?\nA study keeps the data, every step and all runs.",
                name=self._workspace.study_name,
            )
        if (answer := ask(self._window, question, [_("Save") if study.path else _("Save…"), refusal])) == 0:
            self.save(after_saving)
        return answer == 1
