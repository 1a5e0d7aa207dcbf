"""Judging a small table by cross-validation of the whole procedure (Stone 1974).

Each fold is scaled, tuned, fitted and calibrated without its test rows.
"""

import dataclasses
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.language import text
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.calibration import calibrated
from psobp_desktop.evaluation.workers import in_processes
from psobp_desktop.features.selection.selecting import with_folds
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Checking, Fitted, OutOfFold
from psobp_desktop.learners.linear import fit_line
from psobp_desktop.learners.methods import fit
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.model import Model


@dataclass(frozen=True)
class CrossValidation:
    """Each row as the fold that tested it saw it. Arrays are (rows, targets), in the selection's sequence."""

    models: list[tuple[Model, np.ndarray]]  # each fold's, with a mask of the rows that it tested
    predicted: np.ndarray
    covered: np.ndarray  # whether the measured value lay within the fold's interval
    linear: np.ndarray
    means: np.ndarray  # of the fold's other rows

    def out_of_fold(self, selection: Selection) -> OutOfFold:
        """The predictions whose errors set the interval of the model of all rows."""
        return OutOfFold(selection.sequence, self.predicted, self.linear)


@dataclass(frozen=True)
class FoldFitter:
    """Makes the model of any fold, here or in another process."""

    selection: Selection
    settings: Settings

    @property
    def is_baseline(self) -> bool:
        """Whether every fold's model is the line."""
        return self.settings.learner.is_baseline

    def __call__(self, index: int, stop: Event) -> tuple[int, Fitted]:
        fold = self.selection.with_parts(self.selection.folds[index])
        fitted = finish(fit(fold, self.settings, stop, every_row=True))
        check_stop(stop)  # a fit cut short would count against its method
        return index, calibrated(fold, fitted, stop)


def fit_folds(
    selection: Selection, dealt: np.ndarray, settings: Settings, stop: Event
) -> tuple[list[Fitted], np.ndarray]:
    """Each fold's fit, and the predictions, (rows, targets), which are NaN where `dealt` is -1."""
    share = settings.validation_share if settings.learner.needs_validation_rows else 0
    folded = with_folds(selection, dealt, share, settings.seed)
    fits = [FoldFitter(folded, settings)(index, stop)[1] for index in range(len(folded.folds))]
    predicted = np.full((len(dealt), len(selection.targets)), np.nan)
    for parts, fitted in zip(folded.folds, fits, strict=True):
        tested = parts[folded.sequence] == Part.TEST
        predicted[tested] = fitted.model.predict_rows(folded.inputs, folded.sequence[tested]).predicted
    return fits, predicted


def cross_validate(
    fitter: FoldFitter, stop: Event, cores: int = 1
) -> Generator[Checking, None, CrossValidation]:
    """Fit and test every fold, yielding progress. Once `stop` is set, it ends with `Stopped`."""
    selection = fitter.selection
    count, fits = len(selection.folds), dict[int, Fitted]()
    with closing(in_processes(fitter, range(count), cores, stop)) as results:
        for done in range(count):
            yield Checking(
                text("Cross-validation: {done} of {most} folds", done=done, most=count), done, count
            )
            index, fitted = next(results)
            fits[index] = fitted
    rows, inputs = selection.sequence, selection.inputs
    folds = [(selection.with_parts(parts), parts[rows] == Part.TEST) for parts in selection.folds]
    measured = selection.measured(rows)
    predicted, linear, means = np.empty((3, *measured.shape))
    for index, (fold, tested) in enumerate(folds):
        predicted[tested] = fits[index].model.predict_rows(inputs, rows[tested], stop).predicted
        linear[tested] = fit_line(fold, stop, every_row=True).predict_rows(inputs, rows[tested]).predicted
        means[tested] = np.nanmean(measured[~tested], axis=0)
    # The model of all rows takes its interval from these errors, so a fold takes its own from the others'.
    covered = np.empty(measured.shape, dtype=bool)
    for index, (fold, tested) in enumerate(folds):
        others = OutOfFold(rows[~tested], predicted[~tested], linear[~tested])
        model = calibrated(fold, with_errors_of(others, fits[index]), stop).model
        estimate = model.predict_rows(inputs, rows[tested])
        covered[tested] = (estimate.low <= measured[tested]) & (measured[tested] <= estimate.high)
    models = [(fits[index].model, tested) for index, (_fold, tested) in enumerate(folds)]
    return CrossValidation(models, predicted, covered, predicted if fitter.is_baseline else linear, means)


def with_errors_of(unseen: OutOfFold, fitted: Fitted) -> Fitted:
    """The fit, to be calibrated on predictions that took part in none of its choices."""
    return dataclasses.replace(fitted, out_of_fold=unseen, choices=0)
