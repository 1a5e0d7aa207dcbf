"""The one open study, its file, and whether it has work to lose."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from psobp_desktop.core.files import NO_FILE, Stamp
from psobp_desktop.study.study import Study
from psobp_desktop.study.unsaved import holds_work


class StudyState(QObject):
    """The holder of the study. The other states change it here, and follow its signals."""

    changed = Signal(object, bool)  # the study before, and whether another has taken its place
    file_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.now = Study()
        self.path: Path | None = None
        self.serial = 0  # counts the studies of this window, so that a late result can tell its own
        self._baseline: Study | None = self.now  # as opened or last saved; None if it was recovered
        self.stamp = NO_FILE  # of the file at that time

    @property
    def unsaved(self) -> bool:
        if self._baseline is None or self.path:
            return self.now is not self._baseline
        return holds_work(self.now, self._baseline)

    @property
    def is_models_only(self) -> bool:
        """Whether there are at most models, as an operator has: nothing that calls for a study file."""
        return not self.now.has_table and self.path is None

    def change(self, study: Study) -> None:
        if study is not self.now:
            before, self.now = self.now, study
            self.changed.emit(before, False)

    def replace(
        self, study: Study, path: Path | None = None, stamp: Stamp = NO_FILE, *, recovered: bool = False
    ) -> None:
        """Put another study in this one's place. `stamp` is of the state of its file that it comes from."""
        before, self.now, self.path = self.now, study, path
        self._baseline, self.stamp = None if recovered else study, stamp
        self.serial += 1
        self.changed.emit(before, True)

    def mark_saved(self, study: Study, path: Path, stamp: Stamp) -> None:
        self._baseline, self.path, self.stamp = study, path.absolute(), stamp
        self.file_changed.emit()
