"""A finished run: the model, the recipe that made it, and the evidence on it. A model file holds one."""

from datetime import datetime

import msgspec
import numpy as np

from psobp_desktop.dataset.split import Part, Split
from psobp_desktop.engine.records import Ending
from psobp_desktop.language import Text, text
from psobp_desktop.modelling.comparison.record import Comparison
from psobp_desktop.modelling.importance import Importance, input_groups
from psobp_desktop.modelling.methods import METHODS
from psobp_desktop.modelling.metrics import Scores
from psobp_desktop.modelling.model import Model
from psobp_desktop.modelling.recipe import Recipe


class DataFacts(msgspec.Struct, frozen=True, kw_only=True):
    source: str
    fingerprint: str
    split: Split
    part_rows: tuple[int, int, int, int]  # by Part
    notices: tuple[Text, ...]


class Stage(msgspec.Struct, frozen=True, kw_only=True):
    """One loop of the training. Errors are the chosen loss on scaled targets."""

    # Swarm: (iterations, 3) best, mean, diversity. BP: (epochs + 1, 2) training, validation.
    curves: np.ndarray
    best_step: int
    ending: Ending
    seconds: float
    evaluations: int = 0  # of the fitness, by a swarm


class SizeTrial(msgspec.Struct, frozen=True):
    """One network of a search for the hidden size."""

    hidden: tuple[int, ...]
    validation_error: float

    def __str__(self) -> str:
        return "-".join(map(str, self.hidden))


class PartScores(msgspec.Struct, frozen=True):
    training: Scores | None
    validation: Scores | None
    test: Scores | None
    all: Scores | None

    def of(self, part: Part | None) -> Scores | None:
        return self.all if part is None else (self.training, self.validation, self.test)[part]


class TargetScores(msgspec.Struct, frozen=True, kw_only=True):
    model: PartScores
    linear: PartScores
    previous_rmse: float | None  # of repeating the previous measured value, on the judging rows
    coverage: float | None  # the share of test rows inside the interval
    half_width: float  # of the interval, the median on the judging rows


class Points(msgspec.Struct, frozen=True, kw_only=True):
    """Rows for the charts, oldest first. Of a large table, an even sample."""

    rows: np.ndarray  # from 0, in the table
    parts: np.ndarray
    times: np.ndarray | None
    measured: np.ndarray  # (rows, targets)
    predicted: np.ndarray
    out_of_fold: np.ndarray | None = None  # where training rows validate each other; NaN on other rows

    def __post_init__(self) -> None:
        arrays = (self.parts, self.measured, self.rows if self.times is None else self.times)
        if {len(a) for a in arrays} != {len(self.rows)} or self.measured.shape != self.predicted.shape:
            raise ValueError("the chart rows differ in length")

    def of(self, target: int, part: Part | None) -> tuple[np.ndarray, np.ndarray]:
        """Which points belong to the part and have a measured value, and the predictions for all points."""
        known = ~np.isnan(self.measured[:, target])
        if part is Part.VALIDATION and self.out_of_fold is not None:
            return known & ~np.isnan(self.out_of_fold[:, target]), self.out_of_fold[:, target]
        return known if part is None else known & (self.parts == part), self.predicted[:, target]


class BiasCorrection(msgspec.Struct, frozen=True, kw_only=True):
    made: datetime
    source: str  # the file whose rows showed the bias
    shifts: tuple[float, ...]  # added to each target's prediction; the model already holds them


class Run(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    created: datetime
    app_version: str
    model: Model
    recipe: Recipe
    data: DataFacts
    swarm: Stage | None
    bp: Stage | None
    sizes: tuple[SizeTrial, ...] = ()
    notes: tuple[Text, ...]
    stopped: bool
    refitted: bool = False  # on all rows; the data, scores and points are then those of the run before
    seconds: float
    scores: tuple[TargetScores, ...]
    points: Points
    typical_inputs: np.ndarray  # a bounded sample of training rows, as `Preparation.codes`
    importance: Importance | None = None  # None where Stop left no time for it
    comparison: Comparison | None = None  # of methods, on the same data
    seen_rows: np.ndarray | None = None  # the marks of the rows that it was trained on
    corrections: tuple[BiasCorrection, ...] = ()  # the scores and points are from before them

    def __post_init__(self) -> None:
        targets = len(self.model.target_specs)
        counts = {len(self.scores), len(self.model.margins), len(self.model.widenings)}
        counts |= {len(correction.shifts) for correction in self.corrections}
        if counts != {targets} or self.points.measured.shape[1:] != (targets,):
            raise ValueError("the results do not fit the targets")
        columns = len(input_groups(self.model.derivation))
        if self.importance and self.importance.rises.shape != (targets, columns):
            raise ValueError("the importances do not fit the inputs")
        if self.recipe.settings.method not in METHODS:
            raise ValueError("unknown method")

    @property
    def title(self) -> Text:
        """Such as "PSO-BP 8-10-1"."""
        method = METHODS[self.recipe.settings.method]
        sizes = " " + "-".join(map(str, self.model.members[0].network.sizes)) if method.is_classic else ""
        title = Text(method.label.en + sizes, method.label.zh + sizes)
        title = text("{title} (corrected)", title=title) if self.corrections else title
        return text("{title} (refitted)", title=title) if self.refitted else title

    @property
    def epochs(self) -> int:
        return max(0, len(self.bp.curves) - 1) if self.bp else 0

    def judged_on(self, target: int) -> Part:
        return judging_part(self.scores[target].model)


def judging_part(scores: PartScores) -> Part:
    return Part.VALIDATION if scores.test is None else Part.TEST
