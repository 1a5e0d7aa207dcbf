"""The rows that a classifier is judged on. Its scores follow from them, whatever the threshold."""

import msgspec
import numpy as np

from psobp_desktop.core.sampling import are_positions
from psobp_desktop.evaluation.classes.metrics import ClassScores, OperatingPoints, class_scores
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.class_head import ClassHead


class ClassRows(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """One part's rows, oldest first; of a very large part, an even sample. There is at least one."""

    rows: np.ndarray  # from 0, in the table
    actual: np.ndarray  # class numbers
    probabilities: np.ndarray  # (rows, classes)
    groups: np.ndarray  # rows with the same number may err together

    def __post_init__(self) -> None:
        shapes = {self.rows.shape, self.actual.shape, self.groups.shape, self.probabilities.shape[:1]}
        fits = self.probabilities.ndim == 2 and self.probabilities.size > 0 and len(shapes) == 1
        if not (fits and are_positions(self.actual, self.probabilities.shape[1])):
            raise ValueError("the probabilities do not fit their rows")

    def scores(self, head: ClassHead) -> ClassScores:
        probabilities = self.probabilities.astype(float)
        return class_scores(self.actual.astype(int), probabilities, head.decide(probabilities))

    def operating_points(self, number: int) -> OperatingPoints:
        """Those of one class against all others."""
        return OperatingPoints.of(self.actual == number, self.probabilities[:, number].astype(float))


class ClassEvidence(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """A classifier's rows by part. Where folds stand in for test rows, those are the pooled rows."""

    training: ClassRows
    validation: ClassRows | None  # held out, or predicted out of fold; a threshold is set on these
    test: ClassRows | None
    logistic: np.ndarray  # (judged rows, classes): the baseline's probabilities
    class_rows: tuple[int, ...]  # of each class, among the rows that are not test rows

    def __post_init__(self) -> None:
        widths = {own.probabilities.shape[1] for own in (self.training, self.validation, self.test) if own}
        judged = self.test or self.validation
        if (
            not judged
            or widths != {len(self.class_rows)}
            or self.logistic.shape != judged.probabilities.shape
        ):
            raise ValueError("the evidence does not fit the classes")

    def of(self, part: Part) -> ClassRows | None:
        return (self.training, self.validation, self.test)[part]

    @property
    def judged_on(self) -> Part:
        return Part.TEST if self.test else Part.VALIDATION

    @property
    def judged(self) -> ClassRows:
        """The test rows, or without any the validation rows."""
        rows = self.test or self.validation
        assert rows
        return rows
