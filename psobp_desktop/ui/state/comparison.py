"""The plan of the next comparison, and the last or running one."""

from PySide6.QtCore import QObject, Signal

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.evaluation.comparison.plan import Comparing, check_plan
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.comparison.running import ComparisonProgress, compare
from psobp_desktop.study.runs.comparisons import same_choices
from psobp_desktop.study.study import Study
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner

_LANE = "compare"


class ComparisonState(QObject):
    plan_changed = Signal()
    changed = Signal()

    def __init__(self, tasks: TaskRunner, study: StudyState, data: DataState) -> None:
        super().__init__(tasks)
        self._tasks, self._study, self._data = tasks, study, data
        self.progress: ComparisonProgress | None = None
        self.refusal: Text | None = None
        self.in_view = False  # rather than the live plots
        study.changed.connect(self._follow)
        data.recipe_changed.connect(self._forget_refusal)
        data.selection_changed.connect(self.changed)

    @property
    def plan(self) -> Comparing:
        return self._study.now.plan

    @property
    def comparison(self) -> Comparison | None:
        """The running comparison once it has a repeat to show, or else the study's last."""
        if self.running and self.progress and self.progress.comparison:
            return self.progress.comparison
        return next(reversed(self._study.now.comparisons), None)

    @property
    def running(self) -> bool:
        return self._tasks.running(_LANE)

    @property
    def methods(self) -> tuple[str, ...]:
        return self.plan.compared(self._data.recipe.settings.method, bool(self._data.recipe.steps.forecast))

    @property
    def plan_problem(self) -> Text | None:
        try:
            check_plan(self.plan)
        except UserError as error:
            return error.message
        return None

    @property
    def outdated(self) -> bool:
        """Whether the data or the settings have changed since the comparison."""
        if self.comparison is None:
            return False
        same_values = self._data.fingerprint in (None, self.comparison.fingerprint)
        return not (same_values and same_choices(self.comparison, self._data.recipe))

    def set_plan(self, **changes: object) -> None:
        self._study.change(self._study.now.with_plan(**changes))

    def start(self) -> None:
        study = self._study.now
        if not study.has_table:
            return

        def step(progress: ComparisonProgress) -> None:
            self.progress = progress
            self.changed.emit()

        def refused(problem: Text) -> None:
            self.refusal = problem

        self.progress = self.refusal = None
        self._tasks.start(
            _LANE,
            text("Comparing…"),
            lambda stop: compare(study.as_read, study.recipe, study.plan, stop),
            lambda comparison: self._study.change(self._study.now.with_comparison(comparison)),
            on_problem=refused,
            on_step=step,
        )

    def stop(self) -> None:
        self._tasks.stop(_LANE)

    def _forget_refusal(self) -> None:
        self.refusal = None
        self.changed.emit()

    def _follow(self, before: Study, replaced: bool) -> None:
        if replaced:
            self.progress, self.in_view = None, bool(self._study.now.comparisons)
            self._tasks.drop(_LANE)
        if replaced or self.plan != before.plan:
            self.plan_changed.emit()
            self._forget_refusal()
