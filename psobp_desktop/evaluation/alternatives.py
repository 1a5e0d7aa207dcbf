"""Trying smaller models beside a trained one. A split table's test rows take no part."""

from collections.abc import Mapping
from dataclasses import dataclass
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.progress import finish
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.calibration import calibrated
from psobp_desktop.evaluation.cross_validation import fit_folds, with_errors_of
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.evidence import Simpler
from psobp_desktop.features.selection.selecting import small_table_folds
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import USUAL_TEST_SHARE, Part, deal_folds, draw_parts
from psobp_desktop.learners.fitted import OutOfFold
from psobp_desktop.learners.methods import fit
from psobp_desktop.learners.settings import Settings, changed, in_effect
from psobp_desktop.model.equation import MOST_WEIGHTS, equation
from psobp_desktop.model.model import Model

Changes = Mapping[str, str]  # to the settings, as --set takes them

LINE: Changes = {"method": "linear"}
SURFACE: Changes = {"method": "quadratic"}

AS_GOOD = 1.05  # an RMSE up to this multiple of the model's
_USEFUL = 0.9  # of the target's standard deviation; beyond it, two models are merely equally useless
_MOST_ROWS = 2000
_FOLDS, _MOST_FOLDED_ROWS = 4, 300  # of more rows, one part is enough to judge by
_SMALL_UNITS, _ROWS_FOR_A_WEIGHT = 4, 3
_MOST_SURFACE_FEATURES = 10


def one_network(hidden: object) -> Changes:
    """The settings of one network with Bayesian regularisation, which suits any number of rows."""
    return {"method": "bp", "hidden": str(hidden), "trainer": "br", "start": "nguyen-widrow", "epochs": "100"}


def settings_with(settings: Settings, changes: Changes) -> Settings:
    return in_effect(changed(in_effect(settings), changes))


@dataclass(frozen=True)
class CandidateResult:
    """How a candidate did. The RMSEs are (targets,), on the same rows."""

    changes: Changes
    model: Model  # of one fold
    predicted: np.ndarray  # (rows, targets); NaN on rows that no fold held out
    rmse: np.ndarray
    run_rmse: np.ndarray
    std: np.ndarray  # of the measured values

    @property
    def ratios(self) -> np.ndarray:
        """Each target's RMSE, as a multiple of the run's."""
        return self.rmse / np.maximum(self.run_rmse, 1e-6 * np.array([t.spread for t in self.model.targets]))


class CandidateFits:
    """Fits candidates, and scores them on rows that the run too predicted without learning from them.

    Those are its cross-validation's folds, or its validation rows, or some of its out-of-fold rows.
    """

    def __init__(self, run: EvaluatedModel, selection: Selection) -> None:
        points, self._settings = run.points, run.recipe.settings
        known = np.setdiff1d(
            np.flatnonzero(points.parts != Part.TEST), [] if points.extremes is None else points.extremes
        )
        places = subsample(known, _MOST_ROWS)
        self.selection = selection.subset(np.isin(selection.sequence, points.rows[places]))
        part = Part.TEST if run.data.folds else Part.VALIDATION
        unseen = [np.where(*points.of(target, part), np.nan) for target in range(len(run.scores))]
        self.measured, self._unseen = points.measured[places], np.column_stack(unseen)[places]
        groups = np.unique(self.selection.groups, return_inverse=True)[1]
        if run.data.folds:
            self._dealt = small_table_folds(self.selection)
        elif points.out_of_fold is None:
            self._dealt = np.where(points.parts[places] == Part.VALIDATION, 0, -1)
        elif len(places) <= _MOST_FOLDED_ROWS and not selection.split.by_time:
            self._dealt = deal_folds(groups, _FOLDS)
        else:
            drawn = draw_parts(selection.split, groups, USUAL_TEST_SHARE, 0, self._settings.seed)
            self._dealt = np.where(drawn == Part.TEST, 0, -1)

    def tried(self, changes: Changes, stop: Event) -> CandidateResult | None:
        """A candidate's result; None if these rows or inputs do not allow it."""
        try:
            fits, predicted = fit_folds(
                self.selection, self._dealt, settings_with(self._settings, changes), stop
            )
        except UserError:
            return None
        squares = (np.array([predicted, self._unseen]) - self.measured) ** 2
        both = ~np.isnan(squares).any(axis=0)
        if not both.any(axis=0).all():
            return None
        rmse, run_rmse = np.sqrt(np.mean(squares, axis=1, where=both))
        return CandidateResult(
            changes, fits[0].model, predicted, rmse, run_rmse, self.measured.std(axis=0, where=both)
        )


def find_simpler(run: EvaluatedModel, table: Table, selection: Selection, stop: Event) -> Simpler | None:
    """The first of a line, a quadratic and one small network that does as well on every target."""
    trials = CandidateFits(run, selection)
    for changes in _simpler_candidates(run, selection):
        own = trials.tried(changes, stop)
        if own and (own.ratios <= AS_GOOD).all() and (own.rmse < _USEFUL * own.std).all():
            return Simpler(
                changes=dict(changes),
                rmse=tuple(own.rmse.tolist()),
                run_rmse=tuple(own.run_rmse.tolist()),
                equations=_equations(run, table, own, stop)
                if len(selection.known_rows) <= _MOST_ROWS
                else (),
            )
    return None


def _simpler_candidates(run: EvaluatedModel, selection: Selection) -> list[Changes]:
    """The models with fewer weights than the run's, simplest first.

    A small table's folds will also score the one that is taken, so there its shape alone names just one.
    """
    width, targets, rows = run.model.features.width, len(run.scores), len(selection.known_rows)
    network_weights = (width + 1) * _SMALL_UNITS + (_SMALL_UNITS + 1) * targets
    most, terms = min(run.model.weight_count - 1, MOST_WEIGHTS * targets), (width + 1) * (width + 2) // 2
    line = [LINE] * ((width + 1) * targets <= most)
    has_surface = width <= _MOST_SURFACE_FEATURES and run.recipe.settings.method != SURFACE["method"]
    surface = [SURFACE] * (has_surface and terms * targets <= most and not selection.directions)
    if run.data.folds:
        return surface if surface and terms < rows else line
    # Whoever chose one network has chosen its size too.
    has_network = len(run.model.members) > targets and _ROWS_FOR_A_WEIGHT * network_weights <= rows
    return line + surface + [one_network(_SMALL_UNITS)] * (has_network and network_weights <= most)


def _equations(run: EvaluatedModel, table: Table, own: CandidateResult, stop: Event) -> tuple[str, ...]:
    """Each target's equation, as training with these changes gives it."""
    settings = settings_with(run.recipe.settings, own.changes)
    selection = replace(run.recipe, settings=settings).select(table)
    fitted = finish(fit(selection, settings, stop, every_row=bool(selection.folds)))
    if selection.folds:
        fitted = with_errors_of(OutOfFold(selection.sequence, own.predicted, own.predicted), fitted)
    model = calibrated(selection, fitted, stop).model
    check_stop(stop)
    return tuple("\n".join(equation(model, target)) for target in range(len(model.heads)))
