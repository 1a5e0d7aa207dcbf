"""The tables of advised settings: for one condition, and over many."""

import numpy as np

from psobp_desktop.analysis.set_points.advice import Advice
from psobp_desktop.analysis.set_points.front import Front
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.table import ConditionAxis, SetPointTable
from psobp_desktop.analysis.set_points.trials import Trials
from psobp_desktop.core.language import Text, _, text
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.verdict import Tone
from psobp_desktop.views.document import Block, Cell, Figure, Grid, Heading, Paragraph, figure_cell
from psobp_desktop.views.set_points.answers import TONES, Answer, advice_in
from psobp_desktop.views.set_points.cells import chance_cell, set_cell, setting_cell, status_cell, target_cell
from psobp_desktop.views.set_points.choices import front_grid, trials_grid


def answer_grids(steady: SteadyModel, answer: Answer) -> list[Grid]:
    """The tables of an answer, the main one first."""
    grids = []
    if isinstance(answer, SetPointTable):
        grids.append(table_grid(steady, answer))
    elif isinstance(answer, Trials):
        grids.append(trials_grid(steady, answer))
    elif isinstance(answer, Front):
        grids.append(front_grid(steady, answer))
    if advice := advice_in(answer):
        grids += [advice_grid(steady, advice), outcome_grid(steady, advice)]
    return grids


def _limits(steady: SteadyModel, problem: SetPointProblem, place: int) -> Text:
    if place not in problem.free:
        return text("fixed")
    words = problem.free[place].words if problem.free[place].is_bounded else text("adjustable")
    if steady.variables[place].is_number and (step := problem.step(steady, place).size):
        return text("{limits}, in steps of {step}", limits=words, step=plain(step))
    return words


def advice_grid(steady: SteadyModel, advice: Advice) -> Grid:
    problem = advice.problem
    rows: list[list[Cell]] = [
        [
            labelled(variable.spec),
            str(_limits(steady, problem, place)),
            set_cell(steady, problem, place, problem.present),
            set_cell(steady, problem, place, advice.settings),
        ]
        for place, variable in enumerate(steady.variables)
    ]
    return Grid(
        [_("Input"), _("Limits"), _("Present"), _("Set point")], rows, strong_rows=tuple(problem.free)
    )


def outcome_grid(steady: SteadyModel, advice: Advice) -> Grid:
    rows: list[list[Cell]] = []
    for target, spec in enumerate(steady.model.target_specs):
        goal = advice.problem.goals.get(target)
        values = (own[target] for own in (advice.predicted_now, advice.predicted, advice.low, advice.high))
        cells = [target_cell(steady, target, value) for value in values]
        if steady.run.classes:  # a probability has no interval
            cells[2:] = None, None
        chance = chance_cell(advice.chances.get(target, np.nan))
        rows.append([labelled(spec), str(goal.words) if goal else None, *cells, chance])
    if advice.problem.cost:
        costs = figure_cell(advice.cost_now), figure_cell(advice.cost)
        rows.append([_("Cost"), _("as low as possible"), *costs, None, None, None])
    return Grid(outcome_header(), rows)


def outcome_header() -> list[str]:
    return [_("Target"), _("Goal"), _("Present"), _("Predicted"), _("90% low"), _("90% high"), _("Chance")]


def _axis_cell(steady: SteadyModel, axis: ConditionAxis, value: float) -> Cell:
    if not axis.is_target and not steady.variables[axis.place].is_number:
        return setting_cell(steady.variables[axis.place], value)
    return Figure(value, max(len(np.format_float_positional(v).partition(".")[2]) for v in axis.values))


def _moving(table: SetPointTable) -> list[int]:
    """The variables to set: the free ones, and the parts of a mixture that give way to a condition."""
    first, presents = table.cells[0].problem, np.array([cell.problem.present for cell in table.cells])
    giving_way = set(np.flatnonzero(~np.isclose(presents, presents[0]).all(axis=0)).tolist()) - first.given
    return sorted({*first.free, *giving_way})


def table_grid(steady: SteadyModel, table: SetPointTable) -> Grid:
    """A table of set points, with a row for each condition."""
    free, targets = _moving(table), steady.model.target_specs
    width = 1 if steady.run.classes else 3  # a probability has no interval
    header = [labelled(axis.spec) for axis in table.axes] + [labelled(steady.variables[p].spec) for p in free]
    for spec in targets:
        header += [_("Predicted") if len(targets) == 1 else _("Predicted {name}", name=spec.name)]
        header += [_("90% low"), _("90% high")][: width - 1]
    chances, costs = any(cell.chances for cell in table.cells), bool(table.cells[0].problem.cost)
    header += [_("Chance")] * chances + [_("Cost"), _("Saving")] * costs
    rows, tones = [], dict[int, Tone]()
    for row, (values, cell) in enumerate(zip(table.conditions, table.cells, strict=True)):
        answers = [set_cell(steady, cell.problem, p, cell.settings) if cell.usable else None for p in free]
        trusted = cell.reach in TONES
        for target, result in enumerate(zip(cell.predicted, cell.low, cell.high, strict=True)):
            answers += [target_cell(steady, target, value) if trusted else None for value in result[:width]]
        answers += [chance_cell(cell.chance)] * chances
        answers += [figure_cell(own) if cell.usable else None for own in (cell.cost, cell.saving)] * costs
        conditions = [_axis_cell(steady, axis, v) for axis, v in zip(table.axes, values, strict=True)]
        rows.append([*conditions, *answers, status_cell(cell)])
        tones |= {} if cell.reached and cell.safe else {row: Tone.CAUTION}
    return Grid([*header, _("Status")], rows, tones=tones)


def lookup_blocks(steady: SteadyModel, table: SetPointTable) -> list[Block]:
    """For each adjustable input, a table to pin up: one condition down, the other across."""
    (down, across), blocks = table.axes, list[Block]()
    header = [labelled(down.spec), *(str(_axis_cell(steady, across, value)) for value in across.values)]
    cells = np.reshape(np.array(table.cells, dtype=object), (len(down.values), -1))
    for place in _moving(table):
        variable = steady.variables[place]
        rows = [
            [
                _axis_cell(steady, down, value),
                *(
                    set_cell(steady, cell.problem, place, cell.settings) if cell.usable else None
                    for cell in line
                ),
            ]
            for value, line in zip(down.values, cells, strict=True)
        ]
        words = _("Down: {down}. Across: {across}.", down=labelled(down.spec), across=labelled(across.spec))
        blocks += [Heading(labelled(variable.spec)), Paragraph(words), Grid(header, rows)]
    return blocks


def basis_grid(steady: SteadyModel, table: SetPointTable) -> Grid:
    """A list of what holds in all the cells of a set-point table."""
    problem, varied = table.cells[0].problem, {axis.spec for axis in table.axes}
    giving_way = set(_moving(table)) - problem.free.keys()
    rows: list[list[Cell]] = [
        [labelled(spec), str(problem.goals[target].words), None]
        for target, spec in enumerate(steady.model.target_specs)
        if target in problem.goals
        and all(cell.problem.goals.get(target) == problem.goals[target] for cell in table.cells)
        and spec not in varied
    ]
    rows += [
        [
            labelled(variable.spec),
            str(_limits(steady, problem, place)),
            set_cell(steady, problem, place, problem.present),
        ]
        for place, variable in enumerate(steady.variables)
        if variable.spec not in varied and place not in giving_way
    ]
    return Grid([_("Column"), _("Goal or limits"), _("Present")], rows)
