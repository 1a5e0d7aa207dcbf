"""The study's table and recipe as the window works on them: reading, undo, and the rows selected."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from threading import Event

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from psobp_desktop.core.errors import Stopped, check_stop
from psobp_desktop.core.findings import Finding
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.table import Kind, ReadOptions, Table
from psobp_desktop.evaluation.data_facts import data_facts
from psobp_desktop.evaluation.leakage import find_leaks, leak_notices
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.screening import screen
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.settings import Settings
from psobp_desktop.reading import read_clipboard
from psobp_desktop.reading.assembly.keys import NoMatch
from psobp_desktop.reading.assembly.sheets import sheet_source, suggested_sheets, with_sheet_settled
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources
from psobp_desktop.reading.clipboard import Copied
from psobp_desktop.study.choices.classes import with_pasted_kind
from psobp_desktop.study.choices.forecast import with_forecast, with_known_input
from psobp_desktop.study.refresh.refreshing import Renewed, refreshed, reread, set_up_like
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.samples import sample_at
from psobp_desktop.study.study import Study
from psobp_desktop.study.unsaved import with_open_models
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner

READING_LANE = "open"
_MOST_UNDO_STEPS = 100


class DataState(QObject):
    opened = Signal(object)  # the file's path, or None for pasted cells
    renewed = Signal()  # by Refresh, or like a model
    table_changed = Signal()
    cells_changed = Signal()
    recipe_changed = Signal()
    selection_changed = Signal()
    sheets_found = Signal()
    key_wanted = Signal(object, object)  # a `NoMatch`, and the sources that gave it

    def __init__(self, tasks: TaskRunner, study: StudyState) -> None:
        super().__init__(tasks)
        self._tasks, self._study = tasks, study
        self._set_aside: Settings | None = None  # the user's own, while others suit this table alone
        self._undone: list[Study] = []
        self._done: list[Study] = []
        self.selection: Selection | None = None
        self.fingerprint: str | None = None  # of the selection, if there is a comparison to hold it against
        self.warnings: list[Finding] = []
        self.problem: Text | None = None  # why there is no selection
        self.renewal: Renewed | None = None  # how the last reading or set-up went, until the next step
        self.fitting_sheets: list[RowSource | Join] = []  # of a workbook just opened, which could be added
        study.changed.connect(self._follow)

    @property
    def table(self) -> Table | None:
        """The table with its corrections."""
        return self._study.now.table if self._study.now.has_table else None

    @property
    def sources(self) -> Sources | None:
        return self._study.now.sources

    @property
    def recipe(self) -> Recipe:
        return self._study.now.recipe

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    # A new study

    def open(self, path: Path, like: Run | None = None, more: Sequence[Path] = ()) -> None:
        """Begin a study of files or folders, which is set up like a model if one is given."""
        self._begin(path, lambda settings, stop: Study.read(Sources.of(path, *more), settings, stop), like)

    def paste(self, cells: Copied) -> None:
        self._begin(
            None, lambda settings, _stop: Study.of(read_clipboard(cells.full_text()), None, settings), None
        )

    def _begin(self, path: Path | None, read: Callable[[Settings, Event], Study], like: Run | None) -> None:
        settings, sample = self._set_aside or self.recipe.settings, sample_at(path) if path else None

        def work(stop: Event) -> tuple[Study, Renewed | None]:
            study = read(settings, stop)
            if like:
                return (renewal := set_up_like(study, like, stop)).study, renewal
            return sample.prepared(study) if sample else study, None

        def show(result: tuple[Study, Renewed | None]) -> None:
            study, renewal = result
            self._study.replace(study if self._study.path else with_open_models(study, self._study.now))
            self._set_aside = settings if sample else None
            self.opened.emit(path)
            self._report(renewal)
            self._seek_sheets(study)

        name = path.name if path else text("the clipboard")
        self._tasks.start(READING_LANE, text("Opening {name}…", name=name), work, show)

    # Another table or recipe for the same study

    def reread(self, sources: Sources, then: Callable[[], object] | None = None) -> None:
        """Read with other choices or further sources."""

        def renew(study: Study, stop: Event) -> Renewed:
            try:
                return reread(study, sources, stop)
            except NoMatch as error:
                if not error.columns:
                    raise
                self.key_wanted.emit(error, sources)
                raise Stopped from None

        self._renew(sources.main.name, renew, only_misfits=True, then=then)

    def read_with(self, options: ReadOptions, place: int = 0) -> None:
        if self.sources:
            self.reread(self.sources.with_options(options, place))

    def reread_without(self, place: int) -> None:
        if self.sources:
            self.reread(self.sources.without(place))

    def add(self, *more: RowSource | Join, then: Callable[[], object] | None = None) -> None:
        if (sources := self._on_its_sheet()) and sources.adding(*more) != sources:
            self.reread(sources.adding(*more), then)

    def add_sheet(self, sheet: str) -> None:
        """Append or join another sheet of the first workbook, whichever it is fit for."""
        if sources := self._on_its_sheet():

            def renew(study: Study, stop: Event) -> Renewed:
                return reread(
                    study, sources.adding(sheet_source(sources, study.as_read, sheet, stop)[0]), stop
                )

            self._renew(sheet, renew, only_misfits=True)

    def _on_its_sheet(self) -> Sources | None:
        return self.sources and with_sheet_settled(self.sources, self._study.now.as_read)

    def _seek_sheets(self, study: Study) -> None:
        def done(found: list[RowSource | Join]) -> None:
            self.fitting_sheets = found
            self.sheets_found.emit()

        if (sources := study.sources) and len(study.as_read.sheets) > 1 and not sources.joins:
            self._tasks.start(
                "sheets", None, lambda stop: suggested_sheets(sources, study.as_read, stop), done
            )

    def refresh(self, main: Path | None = None) -> None:
        """Read the sources again and repeat the steps. `main` takes the first file's place."""
        if before := self.sources:
            sources = before.with_paths(lambda path: main if main and path == before.main else path)
            self._renew(sources.main.name, lambda study, stop: refreshed(study, sources, stop))

    def set_up_like(self, run: Run) -> None:
        name = self._study.now.table.source or text("the clipboard")
        self._renew(name, lambda study, stop: set_up_like(study, run, stop))

    def _renew(
        self,
        name: Text | str,
        renew: Callable[[Study, Event], Renewed],
        only_misfits: bool = False,
        then: Callable[[], object] | None = None,
    ) -> None:
        before = self._study.now

        def done(renewal: Renewed) -> None:
            if self._study.now is not before:  # such as a run that ended meanwhile, which must not be lost
                self._renew(name, renew, only_misfits, then)
                return
            self._commit(renewal.study)
            if renewal.study.as_read.options.sheet != before.as_read.options.sheet:
                self._seek_sheets(renewal.study)
            self._report(None if only_misfits and not renewal.misfits else renewal)
            if then:
                then()

        label = text("Opening {name}…", name=name)
        self._tasks.start(READING_LANE, label, lambda stop: renew(before, stop), done)

    def _report(self, renewal: Renewed | None) -> None:
        if renewal:
            self.renewal = renewal
            self.renewed.emit()

    # Steps

    def set_role(self, names: Iterable[str], role: Role) -> None:
        self._commit(self._study.now.with_role(names, role))

    def set_direction(self, names: Sequence[str], target: str, sign: int) -> None:
        self._commit(self._study.now.with_direction(names, target, sign))

    def set_only_target(self, name: str) -> None:
        self._commit(self._study.now.with_targets([name]))

    def set_kind(self, names: Sequence[str], kind: Kind) -> None:
        """Read columns as another kind. Pasted cells cannot be read again, and are relabelled."""
        if sources := self.sources:
            kinds = sources.options.kinds | dict.fromkeys(names, kind)
            self.read_with(structs.replace(sources.options, kinds=kinds))
        else:
            for name in names:
                self._commit(with_pasted_kind(self._study.now, name, kind))

    def set_steps(self, **changes: object) -> None:
        self._commit(self._study.now.with_steps(**changes))

    def set_formula(self, name: str, typed: str) -> None:
        self._commit(self._study.now.with_formula(name, typed))

    def remove_formula(self, name: str) -> None:
        self._commit(self._study.now.without_formula(name))

    def set_lags(self, lags: Mapping[str, tuple[int, ...]]) -> None:
        self._commit(self._study.now.with_lags(lags))

    def set_horizon(self, horizon: int) -> None:
        self._commit(self._study.now.with_horizon(horizon, from_latest=not self.recipe.steps.horizon))

    def set_forecast(self, steps: int) -> None:
        self._commit(with_forecast(self._study.now, steps))

    def set_known(self, name: str, known: bool) -> None:
        self._commit(with_known_input(self._study.now, name, known))

    def set_latest_value(self, used: bool) -> None:
        self._commit(self._study.now.with_latest_value(used))

    def set_edits(self, edits: ManualEdits) -> None:
        self._commit(self._study.now.with_edits(edits))

    def set_settings(self, settings: Settings) -> None:
        """Change the settings, which is no step to undo."""
        self._study.change(self._study.now.with_settings(settings))

    def borrow_settings(self, settings: Settings) -> None:
        """Change the settings for this table alone: the next gets the present ones."""
        self._set_aside = self._set_aside or self.recipe.settings
        self.set_settings(settings)

    def undo(self) -> None:
        self._step_through(self._done, self._undone)

    def redo(self) -> None:
        self._step_through(self._undone, self._done)

    def _step_through(self, source: list[Study], trail: list[Study]) -> None:
        if source:
            trail.append(self._study.now)
            self.renewal = None
            self._study.change(self._study.now.with_preparation_of(source.pop()))
            self.recipe_changed.emit()  # what can be undone has changed, even if nothing else has

    def _commit(self, study: Study) -> None:
        if study is not self._study.now:
            self._done, self._undone = [*self._done, self._study.now][-_MOST_UNDO_STEPS:], []
            self.renewal = None
            self._study.change(study)

    # Following the study

    def _follow(self, before: Study, replaced: bool) -> None:
        study = self._study.now
        if replaced:
            self._done, self._undone, self._set_aside, self.renewal = [], [], None, None
            self._tasks.drop(READING_LANE)
        other_table = study.as_read is not before.as_read or study.table.names != before.table.names
        if other_table:
            self._tasks.drop("select")
            self._tasks.drop("sheets")
            self.fitting_sheets = []
            self.selection, self.fingerprint, self.problem, self.warnings = None, None, None, []
        if not study.has_table:
            return
        if other_table:
            self.table_changed.emit()
        elif study.table is not before.table:
            self.cells_changed.emit()
        if other_table or study.recipe is not before.recipe:
            self.recipe_changed.emit()
            self._select(study)
        elif study.comparisons and not before.comparisons:
            self._select(study)

    def _select(self, study: Study) -> None:
        def work(stop: Event) -> tuple[Selection, list[Finding], str | None]:
            selection = study.recipe.select(study.as_read)
            check_stop(stop)  # the next step may have been made by now
            facts = data_facts(study.as_read, study.recipe, selection) if study.comparisons else None
            warnings = [*leak_notices(find_leaks(selection), study.recipe), *screen(selection)]
            return selection, warnings, facts.fingerprint if facts else None

        def done(
            result: tuple[Selection | None, list[Finding], str | None], problem: Text | None = None
        ) -> None:
            (self.selection, self.warnings, self.fingerprint), self.problem = result, problem
            self.selection_changed.emit()

        self._tasks.start("select", None, work, done, on_problem=lambda why: done((None, [], None), why))
