"""The straight-line fit that every network has to beat."""

from threading import Event

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.engine.bounded_ridge import BoundedRidge
from psobp_desktop.engine.least_squares import Spectrum, in_all_columns, in_few_columns, moments_of
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Fitted, fit_ends, scaled_rows
from psobp_desktop.learners.learner import Fitting, Learner
from psobp_desktop.learners.logistic import fit_logistic
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.features import Features
from psobp_desktop.model.members import NetworkMember
from psobp_desktop.model.model import Model

MOST_FEATURES = 4000
_PENALTIES = np.append(0.0, np.logspace(-9, 1, 41))
_WORTHWHILE_GAIN = 0.98
_COLLINEAR = 1e-3  # a variance of scaled features below this is a condition index of over 30 (Belsley 1980)
_STEADYING_PENALTY = 1e-2  # the most that is added for safety; it shrinks a lone input's slope by 1%
_CHANCE = 6.63  # the likelihood ratio that one more slope stays below, 99 times in 100


def check_width(features: Features) -> None:
    if features.width > MOST_FEATURES:
        raise UserError(
            text(
                "Too many inputs: {count:,} with categories and lags, where {most:,} is the limit.",
                count=features.width,
                most=MOST_FEATURES,
            )
        )


def fit_line(selection: Selection, stop: Event, every_row: bool = False) -> Model:
    """The linear model of the training rows or, with `every_row`, of the validation rows too."""
    features, heads = fit_ends(selection, curved=False)
    check_width(features)
    learnt = selection.known_rows if every_row else selection.rows(Part.TRAINING)
    if selection.classes:
        return fit_logistic(selection, features, learnt, stop)
    rows = scaled_rows(features, heads, selection, learnt, stop)
    return Model(features, (fit_linear(rows, stop),), heads)


def fit_linear(rows: Rows, stop: Event | None = None) -> NetworkMember:
    """A least-squares fit, or ridge where that is clearly better or the inputs are nearly collinear.

    A weak baseline would flatter the network.
    """
    (x, basis), weights = in_few_columns(rows.x), []
    for target, y in enumerate(rows.y.T):
        measured = np.flatnonzero(~np.isnan(y))
        spectrum = Spectrum.of(moments_of(x, y, measured, stop))
        best = _best_penalty(spectrum)
        line = in_all_columns(spectrum.weights(_PENALTIES[[best]])[:, 0], basis)
        if (signs := rows.signs_of(target)) is not None and (signs * line[:-1] < 0).any():
            ridge = BoundedRidge(rows.x, signs)
            path = ridge.weights(moments_of(ridge.x, y, measured, stop), _PENALTIES[[best]])
            line = ridge.on_features(path[:, 0])
        weights.append(line)
    return NetworkMember(Network((rows.x.shape[1], len(weights))), np.column_stack(weights).ravel())


def _best_penalty(spectrum: Spectrum) -> int:
    """The place in `_PENALTIES` that generalised cross-validation chooses.

    Where inputs nearly obey a relation, as rounded shares add up to 100, least squares fits huge slopes to
    the rounding. They cancel on these rows, so no validation sees them, but not on a row with a new
    ingredient. So collinear inputs get the largest mild penalty that is as good as the best, but for chance.
    """
    errors = spectrum.cross_validated_errors(_PENALTIES)
    best = int(errors.argmin()) if errors.min() < _WORTHWHILE_GAIN * errors[0] else 0
    if not (spectrum.variances < _COLLINEAR * spectrum.count).any():
        return best
    as_good = errors <= errors.min() * np.exp(_CHANCE / spectrum.count)
    return int(np.flatnonzero(as_good & (_PENALTIES <= _STEADYING_PENALTY)).max(initial=best))


class LinearLearner(Learner):
    """Least squares for numbers, and logistic regression for classes."""

    is_baseline = True
    obeys_directions = True
    fits_classes = True

    def title(self, model: Model) -> Text:
        return text("Logistic fit") if model.class_head else self.label

    def fit(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        yield from ()  # too quick to report progress
        return Fitted(fit_line(selection, stop))

    def fit_every_row(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        yield from ()
        return Fitted(fit_line(selection, stop, every_row=True))


LINEAR = LinearLearner(text("Linear fit"), text("A straight-line fit, with no network."))
