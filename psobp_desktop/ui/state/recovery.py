"""Keeping a spare copy of unsaved work, and offering the copies that a crash has left."""

from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.study.files.spare import Spare
from psobp_desktop.study.study import Study
from psobp_desktop.ui.state.spare_folder import SpareFolder, delete
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner

_LANE = "spare copy"
PAUSE_MS = 1000  # after each write, so that typing does not keep the disk busy
RETRY_MS = 10_000  # after a write that failed


class RecoveryState(QObject):
    changed = Signal()
    restored = Signal()

    def __init__(self, tasks: TaskRunner, study: StudyState) -> None:
        super().__init__(tasks)
        self._tasks, self._study, self._folder = tasks, study, SpareFolder()
        self._copied: Study | None = None  # what the spare copy holds, or was last meant to
        self._discarded: list[Spare] = []
        self._restored: list[Spare] = []  # they go once this window's own copy holds their work
        self._has_failed = False  # the last write
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self.offered: list[Spare] = []
        self.problem: Text | None = None  # a failure to write, until it ends or the user has seen it
        for signal in (study.changed, study.file_changed, self._pause.timeout, self._retry.timeout):
            signal.connect(self._catch_up)
        tasks.start(_LANE, None, self._take_over, self._offer)

    @property
    def described(self) -> Text:
        """What is on offer, the newest study first."""
        studies = [spare.name or text("Pasted cells") for spare in reversed(self.offered) if spare.has_table]
        has_models = any(not spare.has_table for spare in self.offered)
        return listing([*studies, text("unsaved models")] if has_models else studies)

    @property
    def replaces_study(self) -> bool:
        return any(spare.has_table for spare in self.offered)

    def restore(self) -> None:
        """Bring back the newest study and all single models. Further studies stay on offer."""
        newest = [spare for spare in self.offered if spare.has_table][-1:]
        self._load([*newest, *(spare for spare in self.offered if not spare.has_table)])

    def discard(self) -> None:
        self._discarded, self.offered = self._discarded + self.offered, []
        self.changed.emit()
        self._catch_up()

    def dismiss_problem(self) -> None:
        self.problem = None
        self.changed.emit()

    def close(self) -> None:
        """Delete the copies, once the tasks have ended. An unanswered offer stays for the next start."""
        self._pause.stop()
        self._retry.stop()
        delete(self._discarded + self._restored)
        self._folder.release()

    def _take_over(self, _stop: Event) -> list[Spare]:
        try:
            return self._folder.take_over()
        except OSError:  # writing there will fail too, and is then reported
            return []

    def _offer(self, spares: list[Spare]) -> None:
        self.offered = spares
        self.changed.emit()
        self._catch_up()

    def _load(self, spares: list[Spare]) -> None:
        """Restore these one after another. One that is damaged stays on offer."""
        if not spares:
            return
        spare, *others = spares

        def refused(problem: Text) -> None:
            self._tasks.failed.emit(problem)
            self._load(others)

        def done(study: Study) -> None:
            if spare not in self.offered:
                return
            self.offered.remove(spare)
            if spare.has_table:
                self._study.replace(study, spare.study_path, spare.stamp, recovered=True)
            else:
                for kept in reversed(study.runs):
                    self._study.change(
                        self._study.now.with_run(kept.run, path=kept.path if kept.in_model_file else None)
                    )
            self._restored.append(spare)  # only now: a copy begun earlier does not hold all of it
            self.changed.emit()
            self.restored.emit()
            self._load(others)

        self._tasks.start("restore", text("Restoring…"), lambda _stop: spare.load(), done, on_problem=refused)

    def _catch_up(self) -> None:
        """Bring the folder in line with the study, unless that is under way or was done a moment ago."""
        study, path = self._study.now if self._study.unsaved else None, self._study.path
        if self._tasks.running(_LANE) or self._pause.isActive():
            return
        is_due = not self._retry.isActive() if self._has_failed else bool(self._restored)
        if study is self._copied and not (self._discarded or is_due):
            return
        discarded, restored, stamp = self._discarded, list(self._restored), self._study.stamp
        self._copied, self._discarded = study, []

        def work(_stop: Event) -> bool:
            delete(discarded)
            try:
                self._folder.write(study, path, stamp) if study else self._folder.withdraw()
            except (OSError, UserError):
                return False
            delete(restored)
            return True

        def done(written: bool) -> None:
            self._pause.start()
            had_failed, self._has_failed = self._has_failed, not written
            if written:
                del self._restored[: len(restored)]
                if self.problem:
                    self.dismiss_problem()
                return
            self._retry.start()
            if not had_failed:
                self.problem = text(
                    "No spare copy can be written in {folder}, so a crash would lose unsaved work. "
                    "Save often, and check that the disk is neither full nor read-only.",
                    folder=self._folder.path.parent,
                )
                self.changed.emit()

        self._tasks.start(_LANE, None, work, done)
