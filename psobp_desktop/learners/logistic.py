"""The logistic fit that every classifier has to beat, and what all learners of classes share."""

from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.logistic import Logistic
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.softmax import fit_sharpness
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import deal_folds
from psobp_desktop.learners.fitted import fit_class_head, scaled_rows
from psobp_desktop.model.features import Features
from psobp_desktop.model.members import NetworkMember
from psobp_desktop.model.model import Model

_FOLDS = 5
_TRIAL_CELLS = 20_000  # rows x classes, on which the penalty is chosen
_MOST_CELLS = 20_000_000  # rows x (features + classes); more would hardly change so plain a fit


def fit_logistic(selection: Selection, features: Features, learnt: np.ndarray, stop: Event) -> Model:
    """The logistic model of the `learnt` rows. Their own folds choose its penalty and calibrate it."""
    head = fit_class_head(selection)
    tried = subsample(learnt, max(1000, _TRIAL_CELLS // len(head.classes)))
    rows, folds = scaled_rows(features, (), selection, tried, stop), inner_folds(selection, tried, _FOLDS)
    penalty, outputs = Logistic(rows.x, rows.y, folds != np.unique(folds)[:, None], stop).best_penalty()
    head = replace(head, sharpness=fit_sharpness(outputs, rows.y))
    learnt = subsample(learnt, _MOST_CELLS // (features.width + len(head.classes)))
    rows = scaled_rows(features, (), selection, learnt, stop)
    whole = Logistic(rows.x, rows.y, np.ones((1, len(rows)), dtype=bool), stop)
    whole.fit(penalty)
    member = NetworkMember(Network((features.width, len(head.classes))), whole.layer().ravel())
    return Model(features, (member,), (), class_head=head)


def inner_folds(selection: Selection, rows: np.ndarray, count: int) -> np.ndarray:
    """A stratified fold for each of some rows, which come oldest first. Neighbours in a log stay together."""
    places = np.flatnonzero(np.isin(selection.sequence, rows))
    groups = np.unique(selection.groups[places], return_inverse=True)[1]
    if selection.split.sequential:
        groups = groups * min(4 * count, groups.max() + 1) // (groups.max() + 1)
    return deal_folds(groups, count, selection.targets[0].values[rows])
