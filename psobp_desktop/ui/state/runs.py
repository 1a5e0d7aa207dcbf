"""The study's runs as the window works on them: the chosen one, and the one in training."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from psobp_desktop.core.language import text
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.learners.fitted import Progress
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.model import Adjustable
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.runs import run_edits
from psobp_desktop.study.runs.run import Run, judged_alike
from psobp_desktop.study.runs.training import refit, train
from psobp_desktop.study.specifications.decisions import with_class_head
from psobp_desktop.study.study import KeptRun, Study
from psobp_desktop.ui.state.live import LiveRun
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner

_LANE = "train"


class RunState(QObject):
    changed = Signal()  # the list, or a run in it
    current_changed = Signal()  # to another run, or to another verdict
    opened = Signal(object)
    trained = Signal()
    stepped = Signal()

    def __init__(self, tasks: TaskRunner, study: StudyState) -> None:
        super().__init__(tasks)
        self._tasks, self._study = tasks, study
        self.current: KeptRun | None = None
        self.live: LiveRun | None = None
        # The last run that a health check retrained, with its table, which is not the study's.
        self._retrained: dict[int, Table] = {}
        study.changed.connect(self._follow)

    @property
    def all(self) -> tuple[KeptRun, ...]:
        """The runs, the newest first."""
        return self._study.now.runs

    @property
    def unsaved(self) -> list[KeptRun]:
        """The runs that no model file holds."""
        return [kept for kept in self.all if not kept.in_model_file]

    @property
    def training(self) -> bool:
        return self._tasks.running(_LANE)

    @property
    def sources(self) -> Sources | None:
        return self._study.now.sources

    def study_with_choice(self) -> Study:
        """The study with the current run noted. To look at another run is no change that needs saving."""
        return replace(self._study.now, chosen_number=self.current.number if self.current else 0)

    def name(self, kept: KeptRun) -> str:
        """The run's number and name. A model that came from a file is known by that file."""
        by_file = kept.path.stem if kept.path and not (kept.name or kept.table_id) else None
        return f"{kept.number}. {by_file or self._study.now.run_names[kept.number]}"

    def trained_on(self, kept: KeptRun) -> Table | None:
        study = self._study.now
        own = study.has_table and kept.table_id == study.table_id
        return kept.run.recipe.prepared(study.as_read) if own else self._retrained.get(kept.number)

    def table_of_labels(self, kept: KeptRun) -> Table | None:
        """A table with the run's rows, to look their labels up in. Unlike `trained_on` it costs nothing."""
        study = self._study.now
        return study.table if study.has_table and kept.table_id == study.table_id else self.trained_on(kept)

    def table_to_refit(self, kept: KeptRun) -> Table | None:
        if kept.number in self._retrained:
            return self._retrained[kept.number]
        return self._study.now.table_to_refit(kept)

    def train(self) -> None:
        study = self._study.now
        self._start(study.recipe, study.table_id, lambda stop: train(study.as_read, study.recipe, stop))

    def refit(self) -> None:
        if (kept := self.current) and (table := self.table_to_refit(kept)) is not None and not self.training:
            self._start(kept.run.recipe, kept.table_id, lambda stop: refit(table, kept.run, stop))

    def _start(
        self, recipe: Recipe, table_id: str, work: Callable[[Event], Generator[Progress, None, Run]]
    ) -> None:
        live = self.live = LiveRun(recipe.settings)

        def step(progress: Progress) -> None:
            live.record(progress)
            self.stepped.emit()

        def done(run: Run) -> None:
            study = self._study.now.with_run(run, table_id=table_id)
            live.run = study.runs[0].run
            self._study.change(study)
            self.trained.emit()

        self._tasks.start(_LANE, text("Training…"), work, done, on_step=step)

    def stop(self) -> None:
        self._tasks.stop(_LANE)

    def add_successor(self, run: Run, table: Table | None = None) -> None:
        """Add a corrected form of the current run, or one that was retrained on `table`."""
        study = self._study.now.with_run(run, predecessor=self.current.number if self.current else None)
        if table is not None:
            self._retrained = {study.last_number: table}
        self._study.change(study)

    def open(self, path: Path) -> None:
        def done(run: Run) -> None:
            self._study.change(self._study.now.with_run(run, path=path.absolute()))
            self.opened.emit(path)

        self._tasks.start(
            f"open {path}", text("Opening {name}…", name=path.name), lambda _stop: load_run(path), done
        )

    def choose(self, kept: KeptRun) -> None:
        if kept is not self.current:
            self.current = kept
            self.current_changed.emit()

    def set_adjustable(self, adjustable: tuple[Adjustable, ...]) -> None:
        if self.current:
            self._study.change(run_edits.with_adjustable(self._study.now, self.current, adjustable))

    def set_tolerance(self, target: str, tolerance: Tolerance | None) -> None:
        if self.current:
            self._study.change(run_edits.with_tolerance(self._study.now, self.current, target, tolerance))

    def decide(self, head: ClassHead) -> None:
        """Give the current classifier another threshold, or other costs of a miss."""
        if kept := self.current:
            run = with_class_head(kept.run, head)
            self._study.change(self._study.now.with_run_edited(kept, run))

    def confirm_known(self, names: Sequence[str]) -> None:
        if self.current:
            self._study.change(run_edits.with_confirmed(self._study.now, self.current, names))

    def describe(self, kept: KeptRun, name: str, note: str) -> None:
        """Give a run the user's name and note. Without a name, it gets one that says how it differs."""
        self._study.change(
            self._study.now.with_run_changed(kept.number, name=name.strip(), note=note.strip())
        )

    def remove(self, kept: KeptRun) -> None:
        self._study.change(self._study.now.without_run(kept.number))

    def _follow(self, before: Study, replaced: bool) -> None:
        study, former = self._study.now, self.current
        if replaced:
            self._tasks.drop(_LANE)
            self.live, self._retrained = None, {}
            self.stepped.emit()
            stays = next((kept for kept in study.runs if former and kept.run is former.run), None)
        elif study.runs is before.runs:
            return
        else:  # a new run becomes the current one
            stays = (
                study.kept_run(former.number) if former and study.last_number == before.last_number else None
            )
        chosen = study.kept_run(study.chosen_number) if replaced else None
        self.current = stays or chosen or next(iter(study.runs), None)
        judged_anew = stays and former and not judged_alike(stays.run, former.run)
        if judged_anew or (stays is None and (former or self.current)):
            self.current_changed.emit()
        self.changed.emit()
