"""The straight-line fit that every network has to beat."""

from threading import Event

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.engine.bounded_ridge import BoundedRidge
from psobp_desktop.engine.least_squares import Spectrum, in_all_columns, in_few_columns, moments_of
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.features.selection import Selection
from psobp_desktop.features.split import Part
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


def check_width(features: Features, most: int = MOST_FEATURES) -> None:
    if features.width > most:
        raise UserError(
            text(
                "Too many inputs: {count:,} with categories and lags, where {most:,} is the limit.",
                count=features.width,
                most=most,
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
    """A least-squares fit, or ridge where generalised cross-validation clearly prefers it.

    A weak baseline would flatter the network.
    """
    (x, basis), weights = in_few_columns(rows.x), []
    for target, y in enumerate(rows.y.T):
        measured = np.flatnonzero(~np.isnan(y))
        spectrum = Spectrum.of(moments_of(x, y, measured, stop))
        errors = spectrum.cross_validated_errors(_PENALTIES)
        best = int(errors.argmin()) if errors.min() < _WORTHWHILE_GAIN * errors[0] else 0
        line = in_all_columns(spectrum.weights(_PENALTIES[[best]])[:, 0], basis)
        if (signs := rows.signs_of(target)) is not None and (signs * line[:-1] < 0).any():
            ridge = BoundedRidge(rows.x, signs)
            path = ridge.weights(moments_of(ridge.x, y, measured, stop), _PENALTIES[[best]])
            line = ridge.on_features(path[:, 0])
        weights.append(line)
    return NetworkMember(Network((rows.x.shape[1], len(weights))), np.column_stack(weights).ravel())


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
