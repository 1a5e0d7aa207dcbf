"""The trade-offs between opposed goals, or between quality and cost: the Pareto front."""

from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from psobp_desktop.analysis.set_points.advice import Advice, Reach, assess, check_problem
from psobp_desktop.analysis.set_points.conflicts import conflict_words
from psobp_desktop.analysis.set_points.formulas import ALLOWED_EXCESS
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.scoring import INSIDE, SettingScores, total_excess
from psobp_desktop.analysis.set_points.search import Aim, Search
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.engine.swarms.pareto import ParetoSwarm, spread_out

_POPULATION, _ITERATIONS, _POINTS = 50, 60, 21
_ROUGHLY = 0.03  # a swarm cannot hold an exact value, so its points are brought onto it afterwards
_ALIKE = 1e-3  # objectives that differ by less are the same


@dataclass(frozen=True)
class Front:
    """Settings of which none is better than another in every objective."""

    traded: list[int | None]  # the objectives: targets, and None for the cost
    points: list[Advice]
    values: np.ndarray  # (points, objectives), in their own units
    picked: int

    @property
    def advice(self) -> Advice:
        return self.points[self.picked]

    def with_pick(self, point: int) -> "Front":
        if not 0 <= point < len(self.points):
            raise UserError(text("Pick a point from 1 to {count}.", count=len(self.points)))
        return replace(self, picked=point)


def find_front(steady: SteadyModel, problem: SetPointProblem, stop: Event | None = None) -> Front:
    """The front. Of the points that serve, the one nearest to the best of each objective is picked."""
    check_problem(steady, problem)
    traded = _with_rivals(problem)
    search = Search(steady, traded, stop)
    positions, aim = _swarmed(search)
    first, ceilings = _favouring(aim, 0), search.scores(positions).objectives[:, 1:]
    positions = np.array(
        [
            search.refined(replace(first, ceilings=own), at)
            for at, own in zip(positions, ceilings, strict=True)
        ]
    )
    scores = search.scores(positions)
    if (scores.constraint_excess > ALLOWED_EXCESS).any(axis=1).all():
        raise UserError(conflict_words(steady, problem, stop))
    violations = _violations(scores, aim, INSIDE, ALLOWED_EXCESS)
    feasible = np.flatnonzero(violations <= violations.min() + INSIDE)
    kept = feasible[spread_out(np.rint(np.nan_to_num(scores.objectives[feasible]) / _ALIKE), _POINTS)]
    points = [_point(steady, problem, own, len(kept)) for own in search.space.settings(positions[kept])]
    objectives = scores.objectives[kept]
    regrets = (objectives - objectives.min(axis=0)) / np.maximum(np.ptp(objectives, axis=0), _ALIKE)
    picked = np.lexsort((np.square(regrets).sum(axis=1), [(not p.usable) + (not p.safe) for p in points]))[0]
    names: list[int | None] = [*traded.extremes, *[None] * bool(problem.cost)]
    values = [[point.cost if name is None else point.predicted[name] for name in names] for point in points]
    return Front(names, points, np.array(values), int(picked))


def _with_rivals(problem: SetPointProblem) -> SetPointProblem:
    """The problem with at least two objectives. One-sided goals are traded if need be, and then ranges."""
    for open_ends in (1, 0):
        if len(problem.extremes) + bool(problem.cost) < 2:
            chosen = [t for t, own in problem.ranges.items() if np.isinf(own.ends).sum() == open_ends]
            problem = replace(problem, goals=problem.goals | {t: problem.goals[t].traded for t in chosen})
    if len(problem.extremes) + bool(problem.cost) < 2:
        raise UserError(text("A trade-off needs two goals, or a goal and a cost."))
    return problem


def _favouring(aim: Aim, objective: int) -> Aim:
    """The aim at one objective. The others only part settings that are equal in it."""
    return replace(aim, weights=np.where(np.arange(len(aim.weights)) == objective, 1, _ALIKE), move=_ALIKE)


def _swarmed(search: Search) -> tuple[np.ndarray, Aim]:
    """Positions that are spread along the front, and the aim with the margins that can be kept."""
    middle, aim = search.best_with_margins()
    ends = [search.best(_favouring(aim, own)) for own in range(len(aim.weights))]
    swarm = ParetoSwarm(len(middle), _POPULATION, np.random.default_rng(0))
    seeds = np.array([middle, *ends])[:_POPULATION]
    swarm.ask()[: len(seeds)] = seeds
    equations = np.array([_ROUGHLY if own.paired else ALLOWED_EXCESS for own in search.scorer.inequalities])
    for _ in range(_ITERATIONS):
        scores = search.scores(swarm.ask())
        swarm.tell(np.nan_to_num(scores.objectives, nan=1e30), _violations(scores, aim, _ROUGHLY, equations))
    return search.space.snapped(swarm.front[spread_out(swarm.front_objectives, _POINTS)]), aim


def _violations(scores: SettingScores, aim: Aim, missed: float, exceeded: np.ndarray | float) -> np.ndarray:
    """How far each row is from serving, beyond what goals may be `missed` and constraints `exceeded` by."""
    found = total_excess(aim.misses(scores) - missed) + 10 * total_excess(scores.domain_violation - INSIDE)
    found += 1e4 * total_excess(scores.constraint_excess - exceeded)
    return np.where(np.isnan(found + scores.objectives.sum(axis=1)), 1e30, found)


def _point(steady: SteadyModel, problem: SetPointProblem, settings: np.ndarray, points: int) -> Advice:
    advice = assess(steady, problem, settings)
    if points > 1 and advice.reach is Reach.OUT_OF_REACH:
        return replace(advice, reach=Reach.TRADED_AWAY)
    if points > 1 and advice.reached and problem.extremes:
        return replace(advice, reach=Reach.COMPROMISE)
    return advice
