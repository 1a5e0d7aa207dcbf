"""One method fitted and tested on one split."""

from dataclasses import dataclass
from threading import Event
from time import perf_counter
from typing import NamedTuple

import msgspec
import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.backtest import naive_forecasts
from psobp_desktop.evaluation.by_step import NAIVE_LABELS
from psobp_desktop.evaluation.calibration import calibrated
from psobp_desktop.evaluation.classes.metrics import class_scores
from psobp_desktop.evaluation.comparison.entrants import settings_of
from psobp_desktop.evaluation.comparison.record import CLASS_FIGURES, FIGURES
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.evaluation.forecaster import fit_forecaster
from psobp_desktop.evaluation.metrics import score
from psobp_desktop.evaluation.service import replayed, with_correctors
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.dynamics import with_found_dynamics
from psobp_desktop.learners.forecasting import rolling_steps, with_linear_forecast
from psobp_desktop.learners.methods import fit
from psobp_desktop.learners.settings import Settings
from psobp_desktop.learners.stages import Stage


class Trial(NamedTuple):
    """Which entrant is fitted on which split."""

    repeat: int
    split: int
    method: str  # the entrant


@dataclass(frozen=True)
class TrialResult:
    """A trial's errors on its test rows, its time and its learning curves."""

    trial: Trial
    figures: np.ndarray  # (targets, figures), on the test rows
    residuals: np.ndarray  # (test rows, outputs)
    seconds: float
    swarm_curve: np.ndarray
    bp_curve: np.ndarray


@dataclass(frozen=True)
class TrialRunner:
    """Runs any trial, here or in another process."""

    splitter: Splitter
    settings: Settings

    def __call__(self, trial: Trial, stop: Event) -> TrialResult:
        split = self.splitter.make(trial.repeat, trial.split)
        seed = self.splitter.seed(trial.repeat, trial.split)
        started = perf_counter()
        if split.series:
            return self._forecast(trial, split, seed, stop)
        settings = msgspec.structs.replace(settings_of(trial.method, self.settings), seed=seed)
        split = with_found_dynamics(split, seed, stop)
        # A line has nothing to stop or choose, so to keep validation rows from it would only weaken it.
        fitted = finish(fit(split, settings, stop, every_row=settings.learner.is_baseline))
        seconds = perf_counter() - started
        check_stop(stop)  # a fit cut short would count against its method
        fitted, rows = calibrated(split, fitted, stop), split.rows(Part.TEST)
        measured = split.measured(rows)
        if split.log:
            model = with_correctors(split, fitted, stop)
            estimate, _newest = replayed(
                model, split, model.ensemble_on(split.inputs, split.sequence, stop), stop
            )
            predicted = estimate.predicted[split.parts[split.sequence] == Part.TEST]
        else:
            predicted = fitted.model.predict_rows(split.inputs, rows, stop).predicted
        curves = _curve(fitted.swarm), _curve(fitted.bp)
        return TrialResult(
            trial,
            figures_of(measured, predicted, bool(split.classes)),
            predicted - measured,
            seconds,
            *curves,
        )

    def _forecast(self, trial: Trial, split: Selection, seed: int, stop: Event) -> TrialResult:
        """The trial of a forecast. Every method meets each test row from the same origin."""
        started, rows, curves = perf_counter(), split.rows(Part.TEST), (_curve(None), _curve(None))
        split = with_linear_forecast(split, stop)
        measured, reached = split.measured(rows), split.parts[rows] == Part.TEST
        predicted = np.full(measured.shape, np.nan)
        if trial.method in NAIVE_LABELS:
            started, steps = perf_counter(), rolling_steps(split)[rows[reached]]
            predicted[reached] = naive_forecasts(split, rows[reached], steps.astype(int))[trial.method]
        else:
            settings = msgspec.structs.replace(settings_of(trial.method, self.settings), seed=seed)
            fitted = finish(fit_forecaster(split, settings, stop)).fitted
            check_stop(stop)
            predicted[reached] = fitted.model.predict_rows(split.inputs, rows[reached], stop).predicted
            curves = _curve(fitted.swarm), _curve(fitted.bp)
        figures, seconds = figures_of(measured, predicted), perf_counter() - started
        return TrialResult(trial, figures, predicted - measured, seconds, *curves)


def figures_of(measured: np.ndarray, predicted: np.ndarray, of_classes: bool = False) -> np.ndarray:
    """The `FIGURES` or `CLASS_FIGURES` (targets, figures) of predictions (rows, outputs)."""
    if of_classes:
        found = class_scores(measured.argmax(axis=1), predicted, predicted.argmax(axis=1))
        return np.array(
            [[found.brier**0.5, *(getattr(found, name) for name in CLASS_FIGURES[1:])]], dtype=float
        )
    scores = map(score, measured.T, predicted.T)
    return np.array(
        [[getattr(own, name) if own else None for name in FIGURES] for own in scores], dtype=float
    )


def _curve(stage: Stage | None) -> np.ndarray:
    return stage.curves[:, 0] if stage else np.empty(0)
