"""The next runs to try: Bayesian optimisation by expected improvement, with some runs that only explore."""

from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from psobp_desktop.analysis.set_points.conflicts import ANYWHERE, conflict_words, constraints_alone
from psobp_desktop.analysis.set_points.formulas import ALLOWED_EXCESS
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.scoring import Scorer
from psobp_desktop.analysis.set_points.search import Search
from psobp_desktop.analysis.set_points.space import SettingSpace
from psobp_desktop.analysis.set_points.steady_state import Response, SteadyModel
from psobp_desktop.analysis.set_points.steps import ValueStep
from psobp_desktop.analysis.set_points.totals import impossible_total
from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import text
from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.kriging import Kriging, expected_improvement
from psobp_desktop.engine.threads import limit_blas
from psobp_desktop.features.splitting.split import Part

MOST_TRIALS = 50

_MOST_ROWS = 200  # of the Gaussian process
_CANDIDATES, _DRAWS = 1500, 24
_LEADERS, _NEARBY = 5, (0.03, 0.1, 0.3)  # more candidates lie around the best runs, at these distances
_EXPLORING_EVERY = 4
_APART = 0.1  # of two suggestions, where a range is 2 long
_NO_REPEAT = 0.01  # standard deviations from an earlier run
_MISS = 10.0  # a goal that is missed by a spread, against a gain of one


@dataclass(frozen=True)
class Trials:
    """Runs to try, and what the model predicts for them."""

    problem: SetPointProblem
    settings: np.ndarray  # (trials, variables)
    promising: np.ndarray  # (trials,); the others are where the model is least sure
    response: Response
    asked: int


def suggest(steady: SteadyModel, problem: SetPointProblem, count: int, stop: Event | None = None) -> Trials:
    """Up to `count` different runs within the limits and constraints. Without goals, all of them explore."""
    from scipy.spatial.distance import cdist

    if not 1 <= count <= MOST_TRIALS:
        raise UserError(text("Ask for 1 to {most} trials.", most=MOST_TRIALS))
    problem = replace(problem, exploring=True)
    if impossible := impossible_total(steady, problem):
        raise UserError(impossible)
    limit_blas()
    rng, stop = np.random.default_rng(len(steady.known_settings)), stop or Event()
    scorer, (known, results, measured) = _OutcomeScorer(steady, problem), _earlier_runs(steady)
    space, leaders = scorer.space, known[scorer.losses(known, results).argsort(kind="stable")[:_LEADERS]]
    # Earlier runs, under today's fixed values and limits, set the mark to beat.
    marks = scorer.allowed(space.settings(space.positions(known)))
    settings = np.vstack([marks, _candidates(scorer, leaders, rng, stop)])
    targets = problem.judged_targets(steady) or list(range(len(steady.spreads)))
    x, candidates = _features(steady, known, known), _features(steady, settings, known)
    beliefs = [Kriging(x, results[:, target], candidates, rng, stop) for target in targets]
    means = np.clip(steady.respond(settings).predicted, *steady.believable)
    shown = scorer.losses(settings, means)
    # A run that the model itself expects to be poor is picked for its uncertainty, and promises nothing.
    is_hopeful = shown <= np.median(shown[: len(marks) or None])
    if measured:
        means[:, targets] = np.column_stack([belief.mean for belief in beliefs])
    expected = scorer.losses(settings, means)
    best = expected[: len(marks)].min() if len(marks) else np.median(expected)
    draws = rng.standard_normal((_DRAWS // 2, means.shape[1]))
    draws /= np.sqrt(np.square(draws).mean(axis=0))
    positions, untried = space.positions(settings), cdist(candidates, x).min(axis=1) > _NO_REPEAT
    gaps, chosen, promising = np.full(len(settings), np.inf), list[int](), list[bool]()
    while len(chosen) < count and (unused := gaps > 0).any():
        check_stop(stop)
        stds = np.zeros_like(means)
        stds[:, targets] = np.column_stack([belief.std for belief in beliefs])
        worth = np.square(stds / steady.spreads).sum(axis=1)
        if seeks := bool(problem.goals or problem.cost) and (len(chosen) + 1) % _EXPLORING_EVERY > 0:
            losses = [scorer.losses(settings, means + z * stds) for z in (*draws, *-draws)]
            worth = expected_improvement(np.mean(losses, axis=0), np.std(losses, axis=0), best)
        eligible = next(mask for mask in (untried & (gaps > _APART), untried & unused, unused) if mask.any())
        pick = int(np.lexsort((expected, -worth, ~eligible))[0])
        chosen.append(pick)
        promising.append(seeks and bool(is_hopeful[pick]))
        best = min(best, expected[pick])
        gaps = np.minimum(gaps, np.linalg.norm(positions - positions[pick], axis=1))
        for belief in beliefs:
            belief.plan(pick)
    return Trials(problem, settings[chosen], np.array(promising), steady.respond(settings[chosen]), count)


class _OutcomeScorer(Scorer):
    """Scores runs by results that are measured or drawn."""

    def losses(self, settings: np.ndarray, results: np.ndarray) -> np.ndarray:
        """How bad each row would be. With nothing to minimise, deeper in a range is better."""
        objectives, spreads = self.objectives(settings, results), self.steady.spreads
        excess = [own.excess(results[:, t]) / spreads[t] for t, own in self.problem.ranges.items()]
        if excess and not objectives.size:
            return np.max(excess, axis=0)
        return np.nan_to_num(objectives.sum(axis=1) + _MISS * np.maximum(excess, 0).sum(axis=0), nan=1e30)

    def allowed(self, settings: np.ndarray) -> np.ndarray:
        """The rows that meet the constraints."""
        excess = self.constraint_excess(settings, self.steady.respond(settings).predicted)
        return settings[(excess <= ALLOWED_EXCESS).all(axis=1)]


def _earlier_runs(steady: SteadyModel) -> tuple[np.ndarray, np.ndarray, bool]:
    """The settings and results of earlier runs, and whether those results are the measured ones.

    Of a large table or a process with memory, the model's predictions stand in: it knows more than a sample.
    So they do for the probabilities of classes, which nobody measures.
    """
    run, known = steady.run, subsample(steady.known_settings, _MOST_ROWS)
    predicted = steady.respond(known).predicted
    measured = run.points.measured[(run.points.parts != Part.TEST) | run.refitted]
    if measured.shape != predicted.shape or steady.has_memory or run.model.correctors or run.corrections:
        return known, predicted, False
    return known, np.where(np.isnan(measured), predicted, measured), True


def _candidates(
    scorer: _OutcomeScorer, leaders: np.ndarray, rng: np.random.Generator, stop: Event
) -> np.ndarray:
    """Allowed settings all over the space and around the leaders, with few digits where that is possible."""
    steady, problem, space = scorer.steady, scorer.problem, scorer.space
    around = space.positions(leaders)[rng.integers(len(leaders), size=_CANDIDATES)]
    around += rng.choice(_NEARBY, (_CANDIDATES, 1)) * rng.standard_normal(around.shape)
    positions = np.clip(np.vstack([rng.uniform(-1.1, 1.1, around.shape), around]), -1, 1)
    digits = {
        place: ValueStep(10.0 ** -decimals_for(high - low, 4))
        for place, low, high, step in zip(space.free, space.low, space.high, space.steps, strict=True)
        if not step and high - low > 1e-6
    }
    short = SettingSpace(steady, replace(problem, steps=problem.steps | digits))
    settings = scorer.allowed(short.settings(positions))
    if len(settings) < MOST_TRIALS:  # as under an equation, which chance never meets
        search, anywhere = Search(steady, constraints_alone(problem), stop), replace(ANYWHERE, move=0.0)
        mended = [search.refined(anywhere, start) for start in subsample(positions, 2 * MOST_TRIALS)]
        settings = np.vstack(
            [settings, scorer.allowed(space.settings(np.array([search.best(ANYWHERE), *mended])))]
        )
    if not len(settings):
        raise UserError(conflict_words(steady, problem, stop))
    return np.unique(settings, axis=0)


def _features(steady: SteadyModel, settings: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Numbers in the standard deviations of the `known` rows, and a column for each level of a category."""
    columns = [
        (values - own.mean()) / (own.std() or 1.0)
        if variable.is_number
        else values[:, None] == np.arange(len(variable.levels))
        for variable, values, own in zip(steady.variables, settings.T, known.T, strict=True)
    ]
    return np.column_stack(columns).astype(float)
