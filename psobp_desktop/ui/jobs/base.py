"""The questions about files with which the jobs begin."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event

from PySide6.QtWidgets import QWidget

from psobp_desktop.reading import SUFFIXES
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.widgets.file_dialogs import ask_for_files, ask_what_to_open, ask_where_to_save, kinds_of
from psobp_desktop.ui.workspace import Workspace


class FileJobs:
    """A group of jobs, which asks for files over one window and in the folder last used."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace

    @property
    def _folder(self) -> str:
        return self._workspace.preferences.last_folder

    def ask_for_tables(self, title: str) -> list[Path]:
        return ask_for_files(self._window, title, SUFFIXES, self._folder)

    def _ask_to_open(self, title: str, suffixes: Sequence[str]) -> Path | None:
        return ask_what_to_open(self._window, title, suffixes, self._folder)

    def ask_to_save(self, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
        """The path that the user chooses. The format last chosen among these is offered first."""
        preferences, choice = self._workspace.preferences, " ".join(suffixes)
        offered = sorted(suffixes, key=lambda suffix: suffix != preferences.formats.get(choice))
        if path := ask_where_to_save(self._window, title, stem, kinds_of(offered), preferences.last_folder):
            preferences.formats[choice] = path.suffix.lower()
        return path

    def _save_for_run(
        self, title: str, suffixes: Sequence[str], write: Callable[[Run, Path, Event], object]
    ) -> None:
        kept = self._workspace.runs.current
        if kept and (path := self.ask_to_save(title, f"{file_stem(kept.run)} - {title}", suffixes)):
            self._workspace.save(path, lambda stop: write(kept.run, path, stop))


def file_stem(run: Run) -> str:
    """The name with which a run's files begin: its first target, without the unit."""
    spec = run.model.target_specs[0]
    return spec.name.split("(")[0].split("（")[0].strip() or spec.name
