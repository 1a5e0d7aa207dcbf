"""Which constraints cannot be met together."""

from dataclasses import replace
from threading import Event

import numpy as np

from psobp_desktop.analysis.set_points.formulas import ALLOWED_EXCESS, Constraint
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.search import Aim, Search
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.language import Text, listing, text

ANYWHERE = Aim(np.zeros(0), in_domain=False)  # for a problem of constraints alone


def constraints_alone(problem: SetPointProblem) -> SetPointProblem:
    return replace(problem, goals={}, cost=None)


def allowed_position(steady: SteadyModel, problem: SetPointProblem, stop: Event | None) -> np.ndarray | None:
    """A position that meets the constraints, whatever the goals and the model's domain; None if none does."""
    search = Search(steady, constraints_alone(problem), stop)
    position = search.best(ANYWHERE)
    return position if (search.scores(position[None]).constraint_excess <= ALLOWED_EXCESS).all() else None


def conflict_words(steady: SteadyModel, problem: SetPointProblem, stop: Event | None = None) -> Text:
    """Words on a smallest set of constraints that nothing meets, by the deletion filter (Chinneck 1991)."""
    needed: tuple[Constraint, ...] = problem.constraints
    for constraint in problem.constraints:
        others = tuple(other for other in needed if other is not constraint)
        if others and allowed_position(steady, replace(problem, constraints=others), stop) is None:
            needed = others
    if len(needed) == 1:
        return text(
            "No settings meet the constraint {formula}, given the limits, steps and fixed values.",
            formula=needed[0].typed,
        )
    return text(
        "These constraints cannot be met together, given the limits, steps and fixed values: {formulas}.",
        formulas=listing((own.typed for own in needed), most=len(needed)),
    )
