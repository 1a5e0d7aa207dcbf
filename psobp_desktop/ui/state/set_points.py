"""What was typed for the set points, and the answer. Adjustable inputs and their limits live in the model."""

from collections.abc import Callable
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Signal

from psobp_desktop.analysis.set_points.advice import advise
from psobp_desktop.analysis.set_points.front import Front, find_front
from psobp_desktop.analysis.set_points.operating_window import map_window
from psobp_desktop.analysis.set_points.problem import SetPointProblem, make_problem, parse_adjustable
from psobp_desktop.analysis.set_points.steady_state import DecisionVariable, SteadyModel
from psobp_desktop.analysis.set_points.table import fill_table, parse_axes
from psobp_desktop.analysis.set_points.trials import suggest
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.model.model import Adjustable
from psobp_desktop.study.study import CONSTRAINTS, COST, Specifications, Study
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner
from psobp_desktop.views.set_points.answers import Answer, advice_in

_LANE = "set points"


class SetPointState(QObject):
    model_changed = Signal()
    changed = Signal()

    def __init__(self, tasks: TaskRunner, study: StudyState, runs: RunState) -> None:
        super().__init__(tasks)
        self._tasks, self._study, self._runs = tasks, study, runs
        self.steady: SteadyModel | None = None
        self.as_table = False
        self.trial_count = 5
        self.answer: Answer | None = None
        self.problem: Text | None = None
        self.progress: float | None = None
        runs.current_changed.connect(self._take_model)
        runs.changed.connect(self._take_limits)
        tasks.changed.connect(self._notice_stop)
        study.changed.connect(self._follow)

    @property
    def typed(self) -> Specifications:
        return self._study.now.specifications

    @property
    def formulas(self) -> tuple[str, str]:
        """The cost and the constraints."""
        return self.typed.formulas.get(COST, ""), self.typed.formulas.get(CONSTRAINTS, "")

    @property
    def goals(self) -> dict[str, str]:
        return self._study.now.specifications.goals

    @property
    def present(self) -> dict[str, str]:
        return self._study.now.specifications.present

    @property
    def adjustable(self) -> dict[str, Adjustable]:
        kept = self._runs.current
        return {item.name: item for item in kept.run.model.adjustable} if kept else {}

    @property
    def column_names(self) -> list[str]:
        """The columns that a table of set points can run over."""
        specs = (
            [*(variable.spec for variable in self.steady.variables), *self.steady.model.target_specs]
            if self.steady
            else []
        )
        return [spec.name for spec in specs]

    @property
    def axes(self) -> list[tuple[str, str]]:
        """The table's two columns with their values: the study's, where they fit the model."""
        typed, names = self.typed.axes, self.column_names or [""]
        return list(typed) if len(typed) == 2 and typed[0][0] in names else [(names[0], ""), (names[-1], "")]

    def set_goal(self, name: str, typed: str) -> None:
        self._study.change(self._study.now.with_specifications(goals={name: typed.strip()}))

    def set_present(self, name: str, typed: str) -> None:
        self._study.change(self._study.now.with_specifications(present={name: typed.strip()}))

    def set_step(self, name: str, typed: str) -> None:
        self._study.change(self._study.now.with_specifications(steps={name: typed.strip()}))

    def set_formulas(self, cost: str, constraints: str) -> None:
        if (cost, constraints) != self.formulas:
            self._study.change(
                self._study.now.with_specifications(formulas={COST: cost, CONSTRAINTS: constraints})
            )

    def _follow(self, before: Study, _replaced: bool) -> None:
        if self.typed != before.specifications:
            self.forget_answer()

    def set_adjustable(self, variable: DecisionVariable, limits: str | None) -> None:
        """Make an input adjustable within the typed limits, or fixed with None."""
        others = [item for name, item in self.adjustable.items() if name != variable.spec.name]
        try:
            own = [] if limits is None else [parse_adjustable(variable, limits)]
        except UserError as error:
            self._refuse(error.message)
            return
        if {*others, *own} != set(self.adjustable.values()) or self.problem:
            self._runs.set_adjustable(tuple(sorted(others + own, key=lambda item: item.name)))
            self.forget_answer()

    def set_axis(self, which: int, name: str, values: str) -> None:
        if (axes := self.axes)[which] != (name, values):
            axes[which] = (name, values)
            self._study.change(self._study.now.with_axes(axes))

    def set_as_table(self, as_table: bool) -> None:
        self.as_table = as_table
        self.forget_answer()

    def find(self) -> None:
        axes = [(name, values) for name, values in self.axes if name in self.column_names]
        if self.as_table:
            self._start(
                lambda steady, problem, stop: fill_table(steady, problem, parse_axes(steady, axes), stop)
            )
        else:
            self._start(advise)

    def find_front(self) -> None:
        self._start(find_front)

    def pick(self, point: int) -> None:
        if isinstance(self.answer, Front) and point != self.answer.picked:
            self.answer = self.answer.with_pick(point)
            self.changed.emit()

    def use_pick(self) -> None:
        """Leave the front, and keep its picked point as the answer."""
        if isinstance(self.answer, Front):
            self.answer = self.answer.advice
            self.changed.emit()

    def find_window(self, *places: int) -> None:
        advice = advice_in(self.answer)
        self._start(
            lambda steady, problem, stop: map_window(steady, advice or advise(steady, problem, stop), places),
            in_place=bool(places),
        )

    def find_trials(self, count: int = 0) -> None:
        wanted = self.trial_count = count or self.trial_count
        self._start(
            lambda steady, problem, stop: suggest(steady, problem, wanted, stop), in_place=bool(count)
        )

    def _start(
        self, solve: Callable[[SteadyModel, SetPointProblem, Event], Any], in_place: bool = False
    ) -> None:
        """Solve the problem as it is typed now. If `in_place`, the last answer stays in sight meanwhile."""
        if (steady := self.steady) is None:
            return
        typed, (cost, constraints), adjustable = self.typed, self.formulas, list(self.adjustable.values())
        goals = {spec.name: typed.goals.get(spec.name, "") for spec in steady.model.target_specs}
        present, steps = (
            {variable.spec.name: own.get(variable.spec.name, "") for variable in steady.variables}
            for own in (typed.present, typed.steps)
        )

        def work(stop: Event) -> Any:
            problem = make_problem(
                steady, goals, present, adjustable, cost=cost, constraints=[constraints], steps=steps
            )
            return solve(steady, problem, stop)

        def step(share: float) -> None:
            self.progress = share
            self.changed.emit()

        def done(answer: Answer) -> None:
            self.answer, self.problem, self.progress = answer, None, None
            self.changed.emit()

        if not in_place:
            self.forget_answer()
        self._tasks.start(_LANE, text("Finding settings…"), work, done, on_problem=self._refuse, on_step=step)

    def forget_answer(self) -> None:
        self.answer = self.problem = self.progress = None
        self._tasks.drop(_LANE)
        self.changed.emit()

    def _refuse(self, problem: Text) -> None:
        self.problem = problem
        self.changed.emit()

    def _notice_stop(self) -> None:
        if self.progress is not None and not self._tasks.running(_LANE):
            self.progress = None
            self.changed.emit()

    def _take_limits(self) -> None:
        kept = self._runs.current
        if kept and self.steady and kept.run.model.limits != self.steady.model.limits:
            self._take_model()

    def _take_model(self) -> None:
        kept = self._runs.current
        self.steady = SteadyModel(kept.run) if kept else None
        self.answer = None
        self.model_changed.emit()
        self.forget_answer()
