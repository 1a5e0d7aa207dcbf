"""Gathering the evidence on a trained classifier."""

from threading import Event

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.evaluation.classes.evidence import ClassEvidence, ClassRows
from psobp_desktop.evaluation.cross_validation import CrossValidation
from psobp_desktop.evaluation.evaluator import MOST_POINTS
from psobp_desktop.evaluation.evidence import Points, TargetScores
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Fitted
from psobp_desktop.model.model import Model

_MOST_CELLS = 1_000_000  # rows x classes that are kept of a held-out part


class ClassEvaluator:
    """Predicts a selection's rows, as an `Evaluator` does for numbers. `pooled` rows stand for test rows."""

    def __init__(
        self,
        selection: Selection,
        fitted: Fitted,
        line: Model,
        stop: Event | None,
        pooled: CrossValidation | None = None,
    ) -> None:
        self.model, self.pooled, self._selection, self._stop = fitted.model, pooled, selection, stop
        parts, most = selection.parts[selection.sequence], _MOST_CELLS // fitted.model.output_count
        validation, test = (subsample(np.flatnonzero(parts == p), most) for p in (Part.VALIDATION, Part.TEST))
        held, unseen = self._rows(validation), fitted.out_of_fold
        logistic = self._probabilities(line, test if len(test) else validation)
        if unseen:
            validation = subsample(np.flatnonzero(np.isin(selection.sequence, unseen.judged)), most)
            own, linear = unseen.on(selection.sequence[validation], len(selection.parts))
            held, logistic = self._rows(validation, own), logistic if len(test) else linear
        training = self._rows(subsample(np.flatnonzero(parts == Part.TRAINING), MOST_POINTS))
        assert training
        known = selection.targets[0].values[selection.known_rows].astype(int)
        self.evidence = ClassEvidence(
            training=training,
            validation=held,
            test=self._rows(np.arange(len(parts)), pooled.predicted) if pooled else self._rows(test),
            logistic=(pooled.linear if pooled else logistic).astype(np.float32),
            class_rows=tuple(np.bincount(known, minlength=self.model.output_count).tolist()),
        )

    def target_scores(self, _last_values: np.ndarray | None) -> tuple[TargetScores, ...]:
        """None, since there is no number target."""
        return ()

    def points(self) -> Points:
        """The rows of the parts, with their times. They have no column of numbers."""
        selection = self._selection
        rows = subsample(selection.sequence, MOST_POINTS)
        times, none = selection.dates(rows), np.zeros((len(rows), 0))
        return Points(rows=rows, parts=selection.parts[rows], times=times, measured=none, predicted=none)

    def _probabilities(self, model: Model, places: np.ndarray) -> np.ndarray:
        return model.predict_rows(
            self._selection.inputs, self._selection.sequence[places], self._stop
        ).predicted

    def _rows(self, places: np.ndarray, probabilities: np.ndarray | None = None) -> ClassRows | None:
        """The rows at these places of the sequence, by default with the model's own probabilities."""
        if not len(places):
            return None
        rows = self._selection.sequence[places]
        if probabilities is None:
            probabilities = self._probabilities(self.model, places)
        return ClassRows(
            rows=rows,
            actual=self._selection.targets[0].values[rows].astype(np.uint8),
            probabilities=np.nan_to_num(probabilities, nan=1 / probabilities.shape[1]).astype(np.float32),
            groups=self._selection.groups[places],
        )
