"""Keeping the total of a mixture in set points."""

from dataclasses import replace

import numpy as np

from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.features.columns.mixtures import Mixture, with_totals


def with_present_totals(steady: SteadyModel, problem: SetPointProblem) -> SetPointProblem:
    """The problem after the parts that were given no present value have made up each total."""
    present = with_totals(problem.present[None], steady.mixtures, steady.ranges, problem.given)
    return replace(problem, present=present[0])


def impossible_total(steady: SteadyModel, problem: SetPointProblem) -> Text | None:
    """Words on the first mixture whose total the fixed values and the limits rule out, if there is one."""
    for mixture in steady.mixtures:
        ends = [
            problem.bounds(steady, part) if part in problem.free else (problem.present[part],) * 2
            for part in mixture.parts
        ]
        nearest = float(np.clip(mixture.total, *np.sum(ends, axis=0)))
        if abs(nearest - mixture.total) > mixture.slack:
            return text(
                "{names} must add up to {total:g}. With the fixed values, the limits and the training "
                "ranges, the nearest total is {nearest:.5g}.",
                names=_names(steady, mixture),
                total=mixture.total,
                nearest=nearest,
            )
    return None


def total_remarks(steady: SteadyModel, problem: SetPointProblem) -> list[Text]:
    """A line for each mixture that has an adjustable part."""
    return [
        text("{names} are kept at a total of {total:g}.", names=_names(steady, mixture), total=mixture.total)
        for mixture in steady.mixtures
        if problem.free.keys() & set(mixture.parts)
    ]


def _names(steady: SteadyModel, mixture: Mixture) -> Text | str:
    return listing((steady.variables[part].spec.name for part in mixture.parts), most=12)
