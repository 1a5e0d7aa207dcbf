"""The evidence on a model: its data, its scores, and the rows for its charts."""

from collections.abc import Iterable
from datetime import datetime

import msgspec
import numpy as np

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.sampling import are_positions
from psobp_desktop.evaluation.by_step import StepScores
from psobp_desktop.evaluation.metrics import Scores
from psobp_desktop.evaluation.skill import Skill
from psobp_desktop.features.splitting.split import Part, Split
from psobp_desktop.learners.settings import Settings


class Leak(msgspec.Struct, frozen=True, kw_only=True):
    """Inputs that give a target away, and so may have been computed from it (target leakage)."""

    target: str
    inputs: tuple[str, ...]
    reason: Finding  # a sentence that names them

    def is_open(self, known: Iterable[str]) -> bool:
        """Whether the suspicion stands, with these inputs confirmed as known in advance."""
        return not set(self.inputs).issubset(known)


class DataFacts(msgspec.Struct, frozen=True, kw_only=True):
    """What a model records of the table that it was made from."""

    source: str
    fingerprint: str
    split: Split
    part_rows: tuple[int, int, int, int]  # by Part
    folds: int = 0  # of the cross-validation whose pooled rows stand for test rows, if there was one
    notices: tuple[Finding, ...]
    leaks: tuple[Leak, ...] = ()  # confirmed or not; `Recipe.known` says which

    @property
    def used_rows(self) -> int:
        return sum(self.part_rows) - self.part_rows[Part.LEFT_OUT]


class PartScores(msgspec.Struct, frozen=True):
    """One target's scores on each part of the rows; None where a part has none."""

    training: Scores | None
    validation: Scores | None
    test: Scores | None
    all: Scores | None

    def of(self, part: Part | None) -> Scores | None:
        return self.all if part is None else (self.training, self.validation, self.test)[part]


class TargetScores(msgspec.Struct, frozen=True, kw_only=True):
    """One target's scores, beside those of its baselines."""

    model: PartScores
    linear: PartScores
    baselines: dict[str, float]  # the RMSE of each that applies, on the evaluated rows
    skill: Skill | None = None  # model files of format 1 have none, and lack some baselines
    coverage: float | None  # the share of test rows inside the interval
    half_width: float  # of the interval, the median on the evaluated rows
    by_step: StepScores | None = None  # of a forecast
    last_value_p: float | None = None  # the p-value of "no better than the last value"
    running_r2: float | None = None  # without the evaluated rows at rest, where there are any


class Points(msgspec.Struct, frozen=True, kw_only=True):
    """Rows for the charts, oldest first. Of a large table, an even sample and the worst errors."""

    rows: np.ndarray  # from 0, in the table
    parts: np.ndarray
    times: np.ndarray | None
    measured: np.ndarray  # (rows, targets)
    predicted: np.ndarray
    out_of_fold: np.ndarray | None = None  # where training rows validate each other; NaN on other rows
    cross_validated: np.ndarray | None = None  # each row by a model that was made wholly without it
    extremes: np.ndarray | None = None  # the positions of points that are here only for their large errors
    levels: np.ndarray | None = None  # (rows, category inputs): their codes
    series: np.ndarray | None = None  # where several run side by side: the number of each row's

    def __post_init__(self) -> None:
        arrays = (self.parts, self.measured, self.rows if self.times is None else self.times)
        if {len(a) for a in arrays} != {len(self.rows)} or self.measured.shape != self.predicted.shape:
            raise ValueError("the chart rows differ in length")
        if any(
            a is not None and a.shape != self.measured.shape for a in (self.out_of_fold, self.cross_validated)
        ):
            raise ValueError("the out-of-fold predictions do not fit the rows")
        if self.levels is not None and self.levels.shape[:-1] != self.rows.shape:
            raise ValueError("the levels do not fit the rows")
        if self.series is not None and self.series.shape != self.rows.shape:
            raise ValueError("the series do not fit the rows")
        if not are_positions(self.parts, len(Part)):
            raise ValueError("unknown parts")
        if self.extremes is not None and not are_positions(self.extremes, len(self.rows)):
            raise ValueError("the extremes are not among the rows")

    def of(self, target: int, part: Part | None, extremes: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Which points belong to the part and have a measured value, and the predictions for all points.

        Charts ask for the `extremes` too. Any statistic would be biased by them.
        """
        known = ~np.isnan(self.measured[:, target])
        if self.extremes is not None and not extremes:
            known[self.extremes] = False
        if part is Part.TEST and self.cross_validated is not None:
            return known, self.cross_validated[:, target]
        if part is Part.VALIDATION and self.out_of_fold is not None:
            return known & ~np.isnan(self.out_of_fold[:, target]), self.out_of_fold[:, target]
        return known if part is None else known & (self.parts == part), self.predicted[:, target]


class BiasCorrection(msgspec.Struct, frozen=True, kw_only=True):
    """The record of an offset that was added to a model's predictions."""

    made: datetime
    source: str  # the file whose rows showed the bias
    shifts: tuple[float, ...]  # added to each target's prediction; the model already holds them


class Simpler(msgspec.Struct, frozen=True, kw_only=True):
    """A simpler model that did as well as a run's, on its validation rows or folds. Tuples are by target."""

    changes: dict[str, str]  # to the run's settings, as --set takes them
    rmse: tuple[float, ...]
    run_rmse: tuple[float, ...]  # on the same rows
    equations: tuple[str, ...] = ()  # of a large table, only training gives them


class Downsizing(msgspec.Struct, frozen=True, kw_only=True):
    """The record of a model that was too large for the PLC, and gave way to a smaller one."""

    asked: Settings
    full_kb: float
    full_rmse: tuple[float, ...]  # by target


def judging_part(scores: PartScores) -> Part:
    """The part that a model is evaluated on: the test rows, or without any the validation rows."""
    return Part.VALIDATION if scores.test is None else Part.TEST
