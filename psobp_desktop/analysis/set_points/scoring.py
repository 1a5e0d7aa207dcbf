"""How good a row of settings is: its objectives, its margins, and the limits that it breaks."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.analysis.set_points.formulas import scale_of
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.space import SettingSpace
from psobp_desktop.analysis.set_points.steady_state import Response, SteadyModel

EDGE = 0.9  # of the applicability domain; the rest is left for rounding the advice
AT_REST = 1e-3
INSIDE = 1e-3  # spreads; a range is aimed at just inside its ends


@dataclass(frozen=True)
class SettingScores:
    """What is known of each row of settings. Targets count in their spreads, and lower is better."""

    moves: np.ndarray  # (rows,)
    objectives: np.ndarray  # (rows, objectives): each minimum or maximum, then the cost
    misses: np.ndarray  # (rows, ends of ranges); negative inside
    reaches: np.ndarray  # (rows, ends of ranges): of the interval towards that end, as far as there is room
    constraint_excess: np.ndarray  # (rows, inequalities); not above 0 where the user's constraints hold
    domain_violation: np.ndarray  # (rows, tests); negative in the domain, at rest and believable


class Scorer:
    """Scores the settings of one problem."""

    def __init__(self, steady: SteadyModel, problem: SetPointProblem) -> None:
        self.steady, self.problem = steady, problem
        self.space = SettingSpace(steady, problem)
        self.inequalities = [own for constraint in problem.constraints for own in constraint.inequalities]
        self._judged = problem.judged_targets(steady)
        self._cost_scale = 1.0
        if problem.cost:
            known = self.space.settings(self.space.positions(steady.known_settings))
            columns = steady.columns(known, steady.respond(known).predicted)
            self._cost_scale = scale_of(problem.cost.values(columns))

    def scores(self, settings: np.ndarray) -> SettingScores:
        steady, response = self.steady, self.steady.respond(settings)
        # A search for an extreme would otherwise go to where the model errs most.
        lowest, highest = steady.believable
        beyond = np.maximum(lowest - response.predicted, response.predicted - highest) / steady.spreads
        unsteady = response.steady_state_residual - AT_REST / 2
        return SettingScores(
            self.space.moves(settings),
            self.objectives(settings, response.predicted),
            *self._misses_and_reaches(response),
            self.constraint_excess(settings, response.predicted),
            np.column_stack([response.novelty_score - EDGE, unsteady, beyond[:, self._judged] + INSIDE]),
        )

    def objectives(self, settings: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        problem, spreads = self.problem, self.steady.spreads
        found = [problem.goals[t].loss(predicted[:, t]) / spreads[t] for t in problem.extremes]
        if problem.cost:
            found.append(problem.cost.values(self.steady.columns(settings, predicted)) / self._cost_scale)
        return _columns(found, len(settings))

    def constraint_excess(self, settings: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        columns = self.steady.columns(settings, predicted) if self.inequalities else {}
        return _columns([own.excess(columns) for own in self.inequalities], len(settings))

    def _misses_and_reaches(self, response: Response) -> tuple[np.ndarray, np.ndarray]:
        misses, reaches = [], []
        for target, wanted in self.problem.ranges.items():
            predicted, spread = response.predicted[:, target], self.steady.spreads[target]
            below, above = predicted - response.low[:, target], response.high[:, target] - predicted
            low, high = wanted.ends
            inside = min(INSIDE * spread, (high - low) / 2)
            room = np.minimum(1, (high - low - 2 * inside) / np.maximum(below + above, 1e-12 * spread))
            for end, sign, reach in ((low, -1, below), (high, 1, above)):
                if np.isfinite(end):
                    misses.append((sign * (predicted - end) + inside) / spread)
                    reaches.append(room * reach / spread)
        return _columns(misses, len(response.predicted)), _columns(reaches, len(response.predicted))


def total_excess(values: np.ndarray) -> np.ndarray:
    """The sum of what is above 0 in each row."""
    return np.maximum(values, 0).sum(axis=1)


def _columns(columns: list[np.ndarray], rows: int) -> np.ndarray:
    return np.reshape(columns, (len(columns), rows)).T
