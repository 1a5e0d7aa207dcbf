"""The operating window: where, over two inputs, all the specifications hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from psobp_desktop.analysis.set_points.advice import Advice
from psobp_desktop.analysis.set_points.formulas import ALLOWED_EXCESS
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.scoring import AT_REST
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.features.columns.mixtures import with_totals

_SIDE = 61


class Zone(IntEnum):
    """How a place on the map stands to the goals."""

    SAFE = 0  # with the whole interval of each
    MARGINAL = 1
    OUTSIDE = 2
    RULED_OUT = 3  # by a constraint or a total, or because the model has seen nothing like it


@dataclass(frozen=True)
class OperatingWindow:
    """The zones over two inputs, with the others at the advised settings."""

    advice: Advice
    places: tuple[int, int]  # of the variables across and up
    x: np.ndarray
    y: np.ndarray
    zones: np.ndarray  # (y, x)

    def share(self, zone: Zone) -> float:
        return float((self.zones == zone).mean())


def map_window(steady: SteadyModel, advice: Advice, places: Sequence[int] = ()) -> OperatingWindow:
    """The window over two variables; by default the first two numbers, adjustable ones first."""
    problem, numbers = advice.problem, steady.number_places
    places = places or sorted(numbers, key=lambda place: place not in problem.free)[:2]
    if len(set(places).intersection(numbers)) != 2:
        raise UserError(text("A map needs two different inputs that are numbers."))
    if not problem.specifications:
        raise UserError(text("A map needs a goal with limits, such as 58:62 or >=58."))
    bounds = steady.ranges.copy()
    for place in problem.free:
        bounds[:, place] = problem.bounds(steady, place)
    x, y = (_axis(steady, problem, place, *bounds[:, place]) for place in places)
    settings = np.tile(advice.settings, (len(y) * len(x), 1))
    settings[:, list(places)] = np.column_stack([np.tile(x, len(y)), np.repeat(y, len(x))])
    moved = [mixture for mixture in steady.mixtures if set(places) & set(mixture.parts)]
    settings = with_totals(settings, moved, bounds, {*places, *(problem.given - problem.free.keys())})
    response = steady.respond(settings)
    ruled_out = (response.novelty_score > 1) | (response.steady_state_residual > AT_REST)
    for mixture in moved:
        beyond = np.abs(settings - np.clip(settings, *bounds))[:, mixture.parts].max(axis=1)
        ruled_out |= mixture.is_missed(settings) | (beyond > mixture.slack)
    for constraint in problem.constraints:
        ruled_out |= constraint.excess(steady.columns(settings, response.predicted)) > ALLOWED_EXCESS
    ruled_out |= bool(steady.outside(advice.settings, but=places))
    met = problem.within(response.predicted)
    safe = problem.within(response.low) & problem.within(response.high)
    zones = np.select([ruled_out, ~met, ~safe], [Zone.RULED_OUT, Zone.OUTSIDE, Zone.MARGINAL], Zone.SAFE)
    return OperatingWindow(advice, (places[0], places[1]), x, y, zones.reshape(len(y), len(x)))


def _axis(steady: SteadyModel, problem: SetPointProblem, place: int, low: float, high: float) -> np.ndarray:
    step = problem.step(steady, place).size
    return np.linspace(low, high, min(_SIDE, round((high - low) / step) + 1) if step else _SIDE)
