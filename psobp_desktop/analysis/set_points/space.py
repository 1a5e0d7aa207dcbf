"""The settings that a problem allows, as the positions of a swarm."""

import numpy as np

from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.features.columns.mixtures import shared_out

MOST_FREE = 500  # the gradient method's time grows with their cube


class SettingSpace:
    """Turns positions, (rows, free variables) from -1 to 1, into settings with their steps and totals."""

    def __init__(self, steady: SteadyModel, problem: SetPointProblem) -> None:
        if not problem.free:
            raise UserError(text("Every input is fixed. Mark at least one as adjustable."))
        if len(problem.free) > MOST_FREE:
            raise UserError(
                text(
                    "{count} inputs are adjustable, and the limit is {limit}. Keep more of them fixed.",
                    count=len(problem.free),
                    limit=MOST_FREE,
                )
            )
        self._mixtures, self._present = steady.mixtures, problem.present
        self.free = list(problem.free)
        variables = [steady.variables[place] for place in self.free]
        self.low, self.high = np.array([problem.bounds(steady, place) for place in self.free]).T
        self._spans = np.array([np.ptp(variable.range) or 1.0 for variable in variables])
        self.categorical = np.array([not variable.is_number for variable in variables])
        self.steps = np.array([problem.step(steady, place).size for place in self.free])
        self._centres = (self.low + self.high) / 2
        # Half a step beyond each end gives the values at the ends their fair share of positions.
        halves = (self.high - self.low + self.steps) / 2
        self._halves = np.where(halves > 0, halves, 1)
        self.ends = (self.high - self.low) / 2 / self._halves  # the positions of the upper limits
        self.strides = self.steps / self._halves

    def positions(self, settings: np.ndarray) -> np.ndarray:
        return (np.clip(settings[:, self.free], self.low, self.high) - self._centres) / self._halves

    def settings(self, positions: np.ndarray, *, stepped: bool = True) -> np.ndarray:
        """The settings, (rows, variables). Unless `stepped`, numbers may lie between their steps."""
        values, present = self._centres + positions * self._halves, self._present[self.free]
        values = np.where(np.abs(values - present) < 1e-9 * self._spans, present, values)
        steps = self.steps if stepped else self.steps * self.categorical
        settings = np.tile(self._present, (len(positions), 1))
        settings[:, self.free] = _on_steps(np.clip(values, self.low, self.high), self.low, steps)
        for mixture in self._mixtures:
            if (own := np.isin(self.free, mixture.parts)).any():
                free = np.array(self.free)[own]
                rest = mixture.total - settings[:, np.setdiff1d(mixture.parts, free)].sum(axis=1)
                settings[:, free] = _parts(settings[:, free], rest, self.low[own], self.high[own], steps[own])
        return settings

    def snapped(self, positions: np.ndarray) -> np.ndarray:
        """The positions of the settings that these positions stand for."""
        return self.positions(self.settings(positions))

    def moves(self, settings: np.ndarray) -> np.ndarray:
        """Half the squared distance from the present settings, in training ranges, (rows,)."""
        moves = (settings - self._present)[:, self.free]
        return np.square(np.where(self.categorical, moves != 0, moves / self._spans)).sum(axis=1) / 2


def _on_steps(values: np.ndarray, low: np.ndarray, steps: np.ndarray) -> np.ndarray:
    found, own = values.copy(), steps > 0
    found[:, own] = (low[own] + np.rint((values - low)[:, own] / steps[own]) * steps[own]).round(12)
    return found


def _parts(
    parts: np.ndarray, rest: np.ndarray, low: np.ndarray, high: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """A mixture's free parts (rows, parts), sharing `rest`. Where steps rule that out, the total wins."""
    smooth = steps == 0

    def made_up(parts: np.ndarray) -> np.ndarray:
        lacking = rest - parts[:, ~smooth].sum(axis=1)
        parts[:, smooth] = shared_out(parts[:, smooth], lacking, low[smooth], high[smooth])
        return parts

    if smooth.all():
        return made_up(parts)
    exact, rows = shared_out(made_up(parts), rest, low, high), np.arange(len(parts))
    # The largest remainders take the steps that rounding down leaves over.
    parts = _on_steps(np.maximum(exact - steps * (0.5 - 1e-9), low), low, steps)
    for part in np.lexsort((parts - exact, np.broadcast_to(-steps, parts.shape))).T:
        raised = (parts[rows, part] + steps[part]).round(12)
        fits = (steps[part] <= rest - parts.sum(axis=1) + 1e-9) & (raised <= high[part])
        parts[rows[fits], part[fits]] = raised[fits]
    parts = made_up(parts)
    return np.where(np.isclose(parts.sum(axis=1), rest, rtol=1e-9)[:, None], parts, exact)
