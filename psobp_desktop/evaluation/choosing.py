"""Choosing among settings on a small table, by nested cross-validation (Varma and Simon 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.evaluation.cross_validation import FoldFitter, fit_folds
from psobp_desktop.features.selection.selecting import small_table_folds
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Fitted
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.model import Model

_INNER_FOLDS = 5


def inner_error(selection: Selection, settings: Settings, stop: Event) -> tuple[float, Model] | None:
    """The mean log of the targets' cross-validated squared errors, and one fold's model.

    None if these rows or inputs do not allow the settings.
    """
    try:
        fits, predicted = fit_folds(selection, small_table_folds(selection, _INNER_FOLDS), settings, stop)
    except UserError:
        return None
    squares = np.nanmean((predicted - selection.measured(selection.sequence)) ** 2, axis=0)
    return float(np.log(squares + np.finfo(float).tiny).mean()), fits[0].model


@dataclass(frozen=True)
class ChoosingFitter(FoldFitter):
    """Makes the model of any fold with the rival that errs least on the fold's other rows."""

    rivals: Sequence[Settings]

    @property
    def is_baseline(self) -> bool:
        return False

    def __call__(self, index: int, stop: Event) -> tuple[int, Fitted]:
        tested = self.selection.folds[index][self.selection.sequence] == Part.TEST
        known = self.selection.subset(~tested)
        results = [inner_error(known, rival, stop) for rival in self.rivals]
        best = self.rivals[int(np.argmin([own[0] if own else np.inf for own in results]))]
        (fitted,), _predicted = fit_folds(self.selection, np.where(tested, 0, -1), best, stop)
        return index, fitted
