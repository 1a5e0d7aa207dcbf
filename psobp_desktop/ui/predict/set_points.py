"""Which settings reach a goal: at one condition, over a table of them, as a front, a map or next trials."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from psobp_desktop.analysis.set_points.advice import Advice
from psobp_desktop.analysis.set_points.front import Front
from psobp_desktop.analysis.set_points.operating_window import OperatingWindow
from psobp_desktop.analysis.set_points.trials import MOST_TRIALS, Trials
from psobp_desktop.core.language import _, joined_sentences
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.predict.set_point_cells import FormView, GoalCells, VariableCells
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    chooser,
    column,
    fill,
    holding,
    label,
    page,
    row,
    tip,
    tool,
)
from psobp_desktop.ui.widgets.cell_view import ROW_HEIGHT
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.set_points.answers import set_point_verdict
from psobp_desktop.views.set_points.report import set_point_report
from psobp_desktop.views.set_points.tables import answer_grids

if TYPE_CHECKING:
    from psobp_desktop.ui.predict.set_point_charts import FrontView, WindowView

_MOST_GOALS_IN_SIGHT = 6


class SetPoints(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._workspace, self._runs, self._jobs = workspace, workspace.runs, jobs
        state = self._state = workspace.set_points
        self.find_button = button(_("Find settings"), self._find, "play", "primary")
        self.back_button = button(_("Change the conditions"), state.forget_answer, "undo")
        self.as_table = QCheckBox(_("Table of conditions"))
        self.as_table.setChecked(state.as_table)
        self.with_formulas = QCheckBox(_("Cost and constraints"))
        self.explore_button = self._explore_button()
        self.trial_count = QSpinBox(minimum=1, maximum=MOST_TRIALS, value=state.trial_count)
        self.trial_count.setKeyboardTracking(False)
        self.add_button = button(
            _("Add to the data…"), partial(self._save_trials, workspace.add_trials), "table", "primary"
        )
        self.workbook_button = button(_("Save as a workbook to fill in…"), self._save_trials)
        self._trial_tools = holding(
            row(label(_("Trials")), self.trial_count, self.add_button, self.workbook_button)
        )
        self.save_button = tool("save", jobs.save_model, _("Save model…"))
        self.save_button.setToolTip(
            tip(_("Save the model, which remembers the adjustable inputs and their limits."))
        )
        self.export_button = button(_("Export…"), self._export, "export")
        self._goal_cells, self._variable_cells = GoalCells(state), VariableCells(state)
        self.goals = FormView(self._goal_cells, [22, 22, 9, 9, 9, 9, 8])
        self.variables = FormView(self._variable_cells, [26, 20, 9, 14, 14])
        self.message, self.table, self._pages = Banner(), GridView(), QStackedWidget()
        self._pages.addWidget(holding(column(self.goals, self.variables, grow=self.variables)))
        self._pages.addWidget(self.table)
        self._axes, self._formulas = self._axis_row(), self._formula_row()
        tools = row(
            self.find_button,
            self.back_button,
            self.with_formulas,
            self.as_table,
            self._trial_tools,
            STRETCH,
            self.save_button,
            self.explore_button,
            self.export_button,
        )
        self.setLayout(
            column(page(tools, self._formulas, self._axes, self.message, self._pages, grow=self._pages))
        )
        self.as_table.toggled.connect(state.set_as_table)
        self.with_formulas.toggled.connect(self._show_answer)
        self.trial_count.valueChanged.connect(state.find_trials)
        state.model_changed.connect(self._show_model)
        state.changed.connect(self._show_answer)
        self._runs.changed.connect(self._show_saved)
        self._show_model()
        self._show_answer()

    @cached_property
    def front(self) -> "FrontView":
        from psobp_desktop.ui.predict.set_point_charts import FrontView

        self._pages.addWidget(view := FrontView(self._state))
        return view

    @cached_property
    def map(self) -> "WindowView":
        from psobp_desktop.ui.predict.set_point_charts import WindowView

        self._pages.addWidget(view := WindowView(self._state))
        return view

    def _explore_button(self) -> QPushButton:
        explore, menu = QPushButton(_("Explore")), QMenu(self)
        state = self._state
        for words, find in (
            (_("Trade-offs"), state.find_front),
            (_("Operating window"), state.find_window),
            (_("Next trials"), state.find_trials),
        ):
            menu.addAction(words, lambda find=find: self._find(find))
        explore.setMenu(menu)
        return explore

    def _find(self, find: Callable[[], None] | None = None) -> None:
        self._take_formulas()
        (find or self._state.find)()

    def _formula_row(self) -> QFrame:
        self.cost = QLineEdit(placeholderText=_("such as 5*gas + air"))
        self.constraints = QLineEdit(placeholderText=_("such as air <= 2*gas; gas + air <= 90"))
        layout = row()
        for words, editor, share in ((_("Cost"), self.cost, 2), (_("Constraints"), self.constraints, 3)):
            editor.setToolTip(
                tip(_("A formula of inputs and targets. Put a name with spaces or signs in [ ]."))
            )
            editor.editingFinished.connect(self._take_formulas)
            editor.returnPressed.connect(self._find)
            layout.addWidget(label(words))
            layout.addWidget(editor, share)
        return holding(layout)

    def _take_formulas(self) -> None:
        if self.cost.isModified() or self.constraints.isModified():
            self.cost.setModified(False)
            self.constraints.setModified(False)
            self._state.set_formulas(self.cost.text().strip(), self.constraints.text().strip())

    def _show_formulas(self) -> None:
        for editor, words in zip((self.cost, self.constraints), self._state.formulas, strict=True):
            if not editor.isModified() and editor.text() != words:
                editor.setText(words)
        # What is in force must stay in sight.
        in_force = any(self._state.formulas)
        self.with_formulas.setEnabled(not in_force)
        self.with_formulas.setChecked(in_force or self.with_formulas.isChecked())

    def _axis_row(self) -> QFrame:
        self.axis_columns = [chooser(partial(self._take_axis, which)) for which in range(2)]
        self.axis_values = [QLineEdit(placeholderText=_("list, or first:last:step")) for _which in range(2)]
        layout = row()
        for which, words in enumerate((_("Down"), _("Across"))):
            self.axis_values[which].textEdited.connect(partial(self._take_axis, which))
            self.axis_values[which].returnPressed.connect(self._state.find)
            layout.addWidget(label(words))
            layout.addWidget(self.axis_columns[which], 5)
            layout.addWidget(self.axis_values[which], 4)
        return holding(layout)

    def _take_axis(self, which: int, _change: object) -> None:
        name = [*self._state.column_names, ""][self.axis_columns[which].currentIndex()]
        self._state.set_axis(which, name, self.axis_values[which].text())

    def _show_model(self) -> None:
        if (steady := self._state.steady) is None:
            return
        self._goal_cells.show_model(steady)
        self._variable_cells.show_model(steady)
        rows = min(self._goal_cells.row_count, _MOST_GOALS_IN_SIGHT)
        self.goals.setFixedHeight(self.goals.horizontalHeader().maximumHeight() + rows * ROW_HEIGHT + 2)
        names = self._state.column_names
        for box, values, (name, typed) in zip(
            self.axis_columns, self.axis_values, self._state.axes, strict=True
        ):
            fill(box, [*names, _("(none)")], names.index(name) if name in names else len(names))
            values.setText(typed)

    def _answer_page(self) -> QWidget:
        steady, answer = self._state.steady, self._state.answer
        if steady is None or answer is None or isinstance(answer, Advice):
            return self._pages.widget(0)
        if isinstance(answer, Front):
            self.front.show_front(steady, answer)
            return self.front
        if isinstance(answer, OperatingWindow):
            self.map.show_window(steady, answer)
            return self.map
        self.table.show_grid(answer_grids(steady, answer)[0])
        return self.table

    def _show_answer(self) -> None:
        state, answer = self._state, self._state.answer
        self._pages.setCurrentWidget(self._answer_page())
        self._show_formulas()
        asking = self._pages.currentIndex() == 0
        self.back_button.setVisible(not asking)
        for control in (self.find_button, self.as_table, self.with_formulas):
            control.setVisible(asking)
        self._axes.setVisible(state.as_table and asking)
        self._formulas.setVisible(self.with_formulas.isChecked() and asking)
        self._trial_tools.setVisible(isinstance(answer, Trials))
        kept, study = self._runs.current, self._workspace.study.now
        self.add_button.setVisible(bool(kept and kept.table_id and study.sources))
        self.export_button.setEnabled(answer is not None)
        self._goal_cells.refresh()
        self._variable_cells.refresh()
        self._show_saved()
        if state.problem:
            self.message.say("poor", state.problem)
        elif state.progress is not None:
            self.message.say("note", _("Filling the table: {share:.0%}", share=state.progress))
        elif answer is None or state.steady is None:
            self.message.say(
                "note", _("Type a goal, tick the inputs that you can adjust, and type the present values.")
            )
        else:
            verdict = set_point_verdict(state.steady, answer)
            self.message.say(verdict.tone, joined_sentences(verdict.details), verdict.headline)

    def _show_saved(self) -> None:
        self.save_button.setVisible(bool(self._runs.current and self._runs.current.edited))

    def _save_trials(self, then: Callable[[Path], object] | None = None) -> None:
        from psobp_desktop.writers.templates import save_trial_workbook

        steady, trials, title = self._state.steady, self._state.answer, _("Next trials")
        if (
            steady
            and isinstance(trials, Trials)
            and (path := self._jobs.ask_to_save(title, title, [".xlsx"]))
        ):
            self._workspace.save(
                path, lambda _stop: save_trial_workbook(steady, trials, path), then and partial(then, path)
            )

    def _export(self) -> None:
        if (steady := self._state.steady) and (answer := self._state.answer):
            self._jobs.save_document(_("Set points"), lambda: set_point_report(steady, answer))
