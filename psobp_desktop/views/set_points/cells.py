"""Settings, predictions and chances as the cells of a table."""

import numpy as np

from psobp_desktop.analysis.set_points.advice import Advice, Reach
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.steady_state import DecisionVariable, SteadyModel
from psobp_desktop.core.language import _, text
from psobp_desktop.core.numerals import decimals_for, plain, probability_words
from psobp_desktop.views.document import Cell, Figure, figure_cell

STATUSES = {
    Reach.CONFLICT: text("constraints not met"),
    Reach.TRADED_AWAY: text("misses a goal"),
    Reach.REACHED: text("reached"),
    Reach.COMPROMISE: text("a compromise"),
    Reach.IMPOSSIBLE_TOTAL: text("impossible total"),
    Reach.OUT_OF_REACH: text("out of reach"),
    Reach.UNFAMILIAR: text("unlike the training rows"),
    Reach.UNSTEADY: text("does not settle"),
}


def setting_cell(variable: DecisionVariable, value: float, step: float = 0.0) -> Cell:
    if variable.is_number and step and round(value, places := len(plain(step).partition(".")[2])) == value:
        return Figure(float(value), places)
    if variable.is_number:
        return Figure(float(value), min(12, decimals_for(float(np.ptp(variable.range)) or value, 4)))
    return variable.levels[int(value)] if variable.levels else None


def target_cell(steady: SteadyModel, target: int, value: float) -> Cell:
    return figure_cell(value, steady.model.heads[target].decimals)


def set_cell(steady: SteadyModel, problem: SetPointProblem, place: int, settings: np.ndarray) -> Cell:
    """One of some settings (variables,), with no more digits than its step has."""
    return setting_cell(steady.variables[place], settings[place], problem.step(steady, place).size)


def chance_cell(chance: float) -> Cell:
    return None if np.isnan(chance) else probability_words(chance)


def status_cell(advice: Advice) -> str:
    return _("reached, no margin") if advice.reached and not advice.safe else str(STATUSES[advice.reach])
