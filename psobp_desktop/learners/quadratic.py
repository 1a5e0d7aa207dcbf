"""The quadratic response surface as a method of its own."""

from threading import Event

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.committee.level_effects import MANY_LEVELS
from psobp_desktop.engine.committee.response_surface import surface_form, surface_weights
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.polynomial import Polynomial, polynomial_terms
from psobp_desktop.engine.rows import Rows
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.auto.tables import mixture_features
from psobp_desktop.learners.fitted import Fitted, fit_ends, scaled_rows
from psobp_desktop.learners.learner import Fitting, Learner
from psobp_desktop.learners.linear import fit_linear
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.members import PolynomialMember
from psobp_desktop.model.model import Model

MOST_FEATURES = 30
_MOST_VALUES = 10_000_000  # rows x terms; more rows would only cost memory


def fit_quadratic(selection: Selection, learnt: np.ndarray, seed: int, stop: Event) -> Model:
    """Each target's surface on the `learnt` rows: Auto's own where they are few, else by least squares."""
    features, heads = fit_ends(selection, curved=False)
    if features.width > MOST_FEATURES:
        words = text(
            "A quadratic surface takes at most {most} inputs, and there are {count:,} with categories and "
            "lags. Choose another method, such as Auto.",
            most=MOST_FEATURES,
            count=features.width,
        )
        raise UserError(words)
    is_narrow = all(item.width <= MANY_LEVELS for item in features.encoded)
    mixtures = mixture_features(selection, features) if is_narrow else ()
    rows, members = scaled_rows(features, heads, selection, learnt, stop), []
    for target, values in enumerate(rows.y.T):
        measured = subsample(np.flatnonzero(~np.isnan(values)), 2 * _MOST_VALUES // (features.width + 2) ** 2)
        x, y = rows.x[measured], values[measured]
        origins, products = surface_form(x, mixtures)
        terms = polynomial_terms(x - origins, products)
        if len(y) <= TUNING.surface_rows and terms.shape[1] <= TUNING.surface_terms:
            every_row, rng = np.ones((1, len(y)), dtype=bool), np.random.default_rng([seed, 2])
            weights = surface_weights(terms, products, y, every_row, rng, stop)[0]
        else:
            weights = fit_linear(Rows(terms, y[:, None]), stop).weights
        members.append(PolynomialMember(Polynomial(origins, products, weights), first_output=target))
    return Model(features, tuple(members), heads)


class QuadraticLearner(Learner):
    """A polynomial response surface for each target."""

    def fit(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        yield from ()  # too quick to report progress
        return Fitted(fit_quadratic(selection, selection.rows(Part.TRAINING), settings.seed, stop))

    def fit_every_row(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        yield from ()
        return Fitted(fit_quadratic(selection, selection.known_rows, settings.seed, stop))


QUADRATIC = QuadraticLearner(
    text("Quadratic surface"),
    text("A response surface with squares and products of the inputs, as for a designed experiment."),
)
