"""The search: a swarm finds the neighbourhood, and a gradient method the exact point in it."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from threading import Event

import numpy as np

from psobp_desktop.analysis.set_points.formulas import ALLOWED_EXCESS
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.scoring import INSIDE, Scorer, SettingScores, total_excess
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.progress import finish
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.search import run_swarm
from psobp_desktop.engine.swarms.pso import ParticleSwarm
from psobp_desktop.engine.swarms.settings import SwarmSettings
from psobp_desktop.engine.threads import limit_blas
from psobp_desktop.model.heads import Z_90

_SWARM = SwarmSettings(population=40, iterations=40)
# Penalties, in their order of rank. Moving one input across its whole range counts a half.
_BROKEN, _VIOLATION, _MISS, _GAIN = 1e6, 5000.0, 300.0, 25.0
_MOVE_BESIDE_COST = 1e-3  # it only parts settings that cost the same
_POLISH_STEPS, _NUDGE = 30, 1e-5
_ROUNDINGS, _POLISHED_ROUNDINGS, _MOST_PAIRS, _MOST_STRIDES = 64, 4, 28, 20


@dataclass(frozen=True)
class Aim:
    """What one pass of the search is after."""

    weights: np.ndarray  # (objectives,)
    move: float = 1.0
    margins: np.ndarray | float = 1.0  # the share of the interval that must lie inside each end of a range
    chance: float = 0.0  # the weight of the logarithm of the chance of meeting the ranges
    ceilings: np.ndarray | None = None  # on the objectives after the first
    in_domain: bool = True  # whether to stay in the model's domain

    def preference(self, scores: SettingScores) -> np.ndarray:
        from scipy.special import log_ndtr

        found = self.move * scores.moves + scores.objectives @ self.weights
        if self.chance:
            z = -Z_90 * scores.misses / np.maximum(scores.reaches, INSIDE)
            found -= self.chance * (log_ndtr(z) * (scores.reaches > 0)).sum(axis=1)
        return found

    def misses(self, scores: SettingScores) -> np.ndarray:
        misses = scores.misses + self.margins * scores.reaches
        if self.ceilings is None:
            return misses
        return np.hstack([misses, (scores.objectives[:, 1:] - self.ceilings) / 10])  # goals come first

    def violations(self, scores: SettingScores) -> np.ndarray:
        return scores.domain_violation if self.in_domain else scores.domain_violation[:, :0]

    def penalty(self, scores: SettingScores) -> np.ndarray:
        """One number for each row, which the search brings down."""
        found = self.preference(scores) + _MISS * total_excess(self.misses(scores))
        found += _VIOLATION * total_excess(self.violations(scores))
        broken = total_excess(scores.constraint_excess - ALLOWED_EXCESS / 2)
        return np.nan_to_num(found + _BROKEN * (broken + (broken > 0)), nan=1e300)


class Search:
    """The search for one problem's settings, over the positions of its `space`."""

    def __init__(self, steady: SteadyModel, problem: SetPointProblem, stop: Event | None = None) -> None:
        limit_blas()
        self._steady, self._stop = steady, stop
        self.scorer = Scorer(steady, problem)
        self.space = self.scorer.space
        self.here = self.space.positions(problem.present[None])[0]
        self.aim = Aim(np.full(len(problem.extremes) + bool(problem.cost), _GAIN))
        if problem.cost and not problem.extremes:
            self.aim = Aim(np.ones(1), _MOVE_BESIDE_COST)

    def best_settings(self) -> np.ndarray:
        return self.space.settings(self.best_with_margins()[0][None])[0]

    def best_with_margins(self) -> tuple[np.ndarray, Aim]:
        """The best position with its intervals inside the ranges, or as far in as they go, and that aim."""
        best = self.best(self.aim)
        if self._meets(best, self.aim) or not self.scores(best[None]).reaches.any():
            return best, self.aim
        bare = replace(self.aim, margins=0.0)
        nearest = self.refined(bare, best, self.here)
        if not self._meets(nearest, bare):
            return nearest, bare
        safest = self.refined(Aim(0 * bare.weights, margins=0.0, chance=_GAIN), nearest, best)
        if not self._meets(safest, bare):
            return nearest, bare
        scores = self.scores(safest[None])
        kept = np.clip(-scores.misses[0] / np.maximum(scores.reaches[0], 1e-12), 0, 1)
        aim = replace(self.aim, margins=kept)
        return self.refined(aim, safest), aim

    def best(self, aim: Aim) -> np.ndarray:
        swarm = ParticleSwarm(np.ones(len(self.here)), _SWARM, np.random.default_rng(0))

        def penalty(positions: np.ndarray) -> np.ndarray:
            return aim.penalty(self.scores(positions))

        # Where the domain is thin, few random particles would start inside it.
        known = np.vstack([self.here, self.space.positions(self._steady.known_settings)])
        best = known[np.argsort(penalty(known), kind="stable")[: _SWARM.population // 2]]
        swarm.ask()[: len(best)] = best
        leader = finish(run_swarm(swarm, penalty, _SWARM.iterations, -np.inf)).weights
        return self.refined(aim, self.here, self.space.snapped(leader[None])[0])

    def refined(self, aim: Aim, *starts: np.ndarray) -> np.ndarray:
        """The best of the starts and of the positions that a local search reaches from them."""
        polished = np.array([self._polished(aim, start, stepped=False) for start in starts])
        if not self.space.steps.any():
            return self._ranked(aim, np.vstack([*starts, polished]))[0]
        found = np.vstack([*starts, self._roundings(aim, self._ranked(aim, polished, stepped=False)[0])])
        if not self.space.steps.all():
            found = np.vstack([found, *(self._polished(aim, own, stepped=True) for own in found)])
        return self._climbed(aim, self._ranked(aim, found)[0])

    def scores(self, positions: np.ndarray, *, stepped: bool = True) -> SettingScores:
        check_stop(self._stop)
        return self.scorer.scores(self.space.settings(positions, stepped=stepped))

    def _meets(self, position: np.ndarray, aim: Aim) -> bool:
        scores = self.scores(position[None])
        # Steps may rule out an exact value, which has no margin to keep.
        return bool(((aim.misses(scores) <= INSIDE) | ((scores.reaches == 0) & self.space.steps.any())).all())

    def _ranked(self, aim: Aim, positions: np.ndarray, *, stepped: bool = True) -> np.ndarray:
        return positions[aim.penalty(self.scores(positions, stepped=stepped)).argsort(kind="stable")]

    def _roundings(self, aim: Aim, position: np.ndarray) -> np.ndarray:
        """The best few ways to round a position's numbers up or down to their steps."""
        shifts = np.random.default_rng(0).choice([-0.499, 0.499], (_ROUNDINGS, len(position)))
        rounded = self.space.snapped(np.vstack([position, position + shifts * self.space.strides]))
        distinct = np.unique(rounded * (self.space.steps > 0), axis=0, return_index=True)[1]
        return self._ranked(aim, rounded[distinct])[:_POLISHED_ROUNDINGS]

    def _climbed(self, aim: Aim, position: np.ndarray) -> np.ndarray:
        """The position after hill climbing by single steps, and by trades of a few between two inputs."""
        strides = np.diag(self.space.strides)[self.space.steps > 0]
        pairs = subsample(np.array(list(combinations(range(len(strides)), 2))), _MOST_PAIRS)
        counts = (-3, -2, -1, 1, 2, 3)
        trades = [
            a * strides[one] + b * strides[other] for one, other in pairs for a in counts for b in counts
        ]
        moves = np.vstack([0 * position, strides, -strides, *trades])
        for _ in range(_MOST_STRIDES):
            before, position = position, self._ranked(aim, position + moves)[0]
            if (position == before).all():
                break
        return self.space.snapped(position[None])[0]

    def _polished(self, aim: Aim, start: np.ndarray, *, stepped: bool) -> np.ndarray:
        """The position after SLSQP (Kraft 1988), which slides along the goals as a swarm cannot.

        The same penalty is minimised, with a slack variable for each miss. If `stepped`, the inputs with
        steps stay where they are.
        """
        from scipy.optimize import minimize

        size, movable = len(start), self.space.steps == 0 if stepped else ~self.space.categorical
        # An inequality is aimed at from just inside, and an equation has a little room.
        inside = [ALLOWED_EXCESS * (-0.1 if own.paired else 1) for own in self.scorer.inequalities]

        @lru_cache(maxsize=1)
        def around(packed: bytes) -> tuple[np.ndarray, np.ndarray]:
            """The preference and every limit at a position, and their slopes."""
            position = np.frombuffer(packed)[:size]
            nudges = np.where(position > 0, -_NUDGE, _NUDGE)
            scores = self.scores(np.vstack([position, position + np.diag(nudges)]), stepped=stepped)
            # A constraint that these inputs cannot change would only make the step fail.
            excess = scores.constraint_excess
            excess = np.where(np.ptp(excess, axis=0) < 1e-12, -1, excess + inside)
            values = np.column_stack(
                [aim.preference(scores), aim.misses(scores), aim.violations(scores), excess]
            )
            return values[0], (values[1:] - values[0]).T / nudges * movable

        missed = np.maximum(aim.misses(self.scores(start[None], stepped=stepped))[0], 0)
        first = np.append(np.clip(start, -self.space.ends, self.space.ends), missed)
        slacks = np.eye(len(around(first.tobytes())[0]) - 1, len(missed))
        result = minimize(
            lambda x: around(x.tobytes())[0][0] + _MISS * x[size:].sum(),
            first,
            jac=lambda x: np.append(around(x.tobytes())[1][0], np.full(len(missed), _MISS)),
            method="SLSQP",
            bounds=[(-end - 1e-12, end + 1e-12) for end in self.space.ends] + [(0, None)] * len(missed),
            constraints={
                "type": "ineq",
                "fun": lambda x: slacks @ x[size:] - around(x.tobytes())[0][1:],
                "jac": lambda x: np.hstack([-around(x.tobytes())[1][1:], slacks]),
            },
            options={"maxiter": _POLISH_STEPS, "ftol": 1e-7},
        )
        return np.where(np.isfinite(result.x[:size]), result.x[:size], start)
