"""Whether new errors differ from a model's held-out errors by more than chance.

Both are samples, perhaps small ones, and in a log each error resembles the one before it. Every limit here
allows for that; and a difference that is real but too small to matter raises no alarm either. Good needs
more than no alarm: the rows must also rule out a large bias and a much wider scatter.
"""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np

from psobp_desktop.analysis.health.steps import WILD, stretches, winsorised
from psobp_desktop.core.statistics import variance_inflation

NEWEST_ROWS = 50

_BIAS_ALPHA, _SCATTER_ALPHA = 0.02, 0.007  # the chance of a false alarm, shared among the targets
_LEAST_BIAS = 0.4  # of the RMSE, which it raises by 8%
LEAST_GROWTH = 1.4
_PRIOR_ROWS = 20
_SCATTER_SPANS = (20, NEWEST_ROWS, 200)  # of the newest rows, each judged alone
# What a good verdict rules out, and how surely.
_RULED_OUT_BIAS, _RULED_OUT_GROWTH, _CONFIDENCE = 0.85, 2.5, 0.9
FEWEST_FOR_GOOD = 20
_ONE_SIDED = 0.95
# The median size, in RMSEs, of so many newest errors; 0.67 is usual.
_SUSPECT_SIZES = {10: 2.0, NEWEST_ROWS: 1.4}
_SLIPS, _SLIP_SHARE = 2, 0.005  # wild errors that may be mere typing slips: this many, or this share


class Health(StrEnum):
    """The verdict of a health check, from the best to the worst."""

    GOOD = "good"
    UNSURE = "unsure"
    BIASED = "biased"
    RETRAIN = "retrain"

    @property
    def is_alarm(self) -> bool:
        return self in (Health.BIASED, Health.RETRAIN)


class Reason(Enum):
    """Why a target has its health."""

    AS_BEFORE = auto()
    FEW_ROWS = auto()
    ONE_SIDED = auto()
    WILD_ERRORS = auto()
    RISING = auto()
    BLANK_INPUT = auto()
    RULED_OUT = auto()
    BIAS = auto()
    SCATTER = auto()
    CORNER = auto()
    POOR_MODEL = auto()

    @property
    def health(self) -> Health:
        if self in (Reason.SCATTER, Reason.CORNER, Reason.POOR_MODEL):
            return Health.RETRAIN
        return {Reason.AS_BEFORE: Health.GOOD, Reason.BIAS: Health.BIASED}.get(self, Health.UNSURE)


@dataclass(frozen=True)
class Reference:
    """A model's held-out errors, which new errors are compared with."""

    errors: np.ndarray  # held out in training, oldest first
    rmse: float
    training_rows: int
    stated_rows: int  # the newest of the errors, which the RMSE is of


@dataclass(frozen=True)
class Judgement:
    """What the new errors show."""

    reason: Reason
    since: int  # the first error at the present level
    offset: float  # that level
    tolerance: float  # a smaller one raises no alarm
    growth: float  # of the scatter about the level
    grown_rows: int  # the newest rows, or all, that the growth is of
    unexplained: np.ndarray  # (rows,), the errors less the bias, and less each step that is accounted for

    @property
    def health(self) -> Health:
        return self.reason.health


def judge(errors: np.ndarray, reference: Reference, targets: int = 1, corrected: bool = False) -> Judgement:
    """Whether the errors, (rows,) and oldest first, show a bias or a wider scatter, or rule both out.

    `corrected` says that the model's bias was corrected by these very rows, so a step in them is known.
    """
    old = winsorised(reference.errors, reference.rmse)
    old = old - old.mean()
    parts = stretches(errors, old, reference.rmse)
    scatter, present = np.concatenate([part - part.mean() for part in parts]), parts[-1]

    spans = [len(present), *[NEWEST_ROWS] * (len(present) >= 2 * NEWEST_ROWS)]
    alpha = _BIAS_ALPHA / targets / (2 if len(spans) > 1 or len(parts) > 1 else 1)
    levels = [_level(present[-span:], scatter, old, reference, alpha) for span in spans]
    level = next((level for level in levels if level.is_bias), levels[0])

    spans = [len(scatter), *(span for span in _SCATTER_SPANS if 2 * span <= len(scatter))]
    alpha = _SCATTER_ALPHA / targets / len(spans)
    growths = [_growth(scatter[-span:], old, reference.rmse, alpha) for span in spans]
    if (
        _PRIOR_ROWS <= reference.stated_rows < len(old)
    ):  # the older errors may be the larger, and hide a growth
        stated = old[-reference.stated_rows :]
        growths.append(_growth(scatter, stated - stated.mean(), reference.rmse, alpha))
    growth = max((g for g in growths if g.is_clear), key=lambda g: g.ratio, default=growths[0])

    steps = np.concatenate([np.full(len(part), part.mean()) for part in parts])
    unexplained = errors - (steps if level.is_bias or corrected else level.mean)
    newest = errors[-level.rows :]
    if growth.is_clear:
        reason = Reason.SCATTER
    elif level.is_bias:
        reason = Reason.BIAS
    elif _too_many_wild(unexplained, reference):
        reason = Reason.WILD_ERRORS
    elif len(newest) < FEWEST_FOR_GOOD:
        reason = Reason.FEW_ROWS
    elif any(
        np.median(np.abs(newest[-rows:])) > size * reference.rmse for rows, size in _SUSPECT_SIZES.items()
    ):
        reason = Reason.RISING
    elif one_sided_count(newest, reference.rmse) >= _ONE_SIDED * len(newest):
        reason = Reason.ONE_SIDED
    else:
        reason = Reason.AS_BEFORE if level.rules_out_bias and growth.is_bounded else Reason.FEW_ROWS
    since = len(errors) - level.rows
    return Judgement(reason, since, level.mean, level.tolerance, growth.ratio, growth.rows, unexplained)


def one_sided_count(errors: np.ndarray, rmse: float) -> int:
    """How many errors have the commoner sign. Those that are next to nothing have none."""
    return int(max(np.count_nonzero(sign * errors > rmse / 100) for sign in (1, -1)))


def is_wild(unexplained: np.ndarray, reference: Reference) -> np.ndarray:
    """A mask of the errors far beyond the RMSE, and beyond any long tail that the model always had."""
    tail = float(np.quantile(np.abs(reference.errors), 0.99, method="lower"))
    return np.abs(unexplained) > max(WILD * reference.rmse, 2 * tail)


def _too_many_wild(unexplained: np.ndarray, reference: Reference) -> bool:
    """Whether wild errors have just begun, or are more than slips and the model's long tails explain."""
    from scipy.special import pdtrc

    wild = is_wild(unexplained, reference)
    expected = len(wild) * is_wild(reference.errors, reference).mean()
    many = wild.sum() > max(_SLIPS, _SLIP_SHARE * len(wild)) and pdtrc(wild.sum() - 1, 2 * expected) < 0.05
    return bool(many or wild[-2:].all())


@dataclass(frozen=True)
class Level:
    """The mean of the newest errors."""

    rows: int
    mean: float
    tolerance: float  # a smaller mean raises no alarm
    rules_out_bias: bool

    @property
    def is_bias(self) -> bool:
        return abs(self.mean) > self.tolerance


def _level(
    newest: np.ndarray, scatter: np.ndarray, old: np.ndarray, reference: Reference, alpha: float
) -> Level:
    """The mean of `newest`, judged by a t-test."""
    from scipy.special import stdtrit

    def pooled(rows: int) -> float:
        weights = min(len(old), 2 * NEWEST_ROWS), len(scatter)
        return float(
            np.average([variance_inflation(values, rows) for values in (old, scatter)], weights=weights)
        )

    span, mean = len(newest), float(newest.mean())
    # Errors that resemble each other scatter less about their own mean than about the true one.
    own = max(len(scatter) - pooled(len(scatter)), 0.0)
    prior_rows = min(_PRIOR_ROWS, len(old))
    variance = (np.square(scatter).sum() + prior_rows * reference.rmse**2) / (own + prior_rows)
    # Training fixed the model's level no better than its rows allow.
    error = math.sqrt(variance * pooled(span) * (1 / span + 1 / reference.training_rows))
    dof = max(3.0, (len(scatter) + min(len(old), 2 * NEWEST_ROWS)) / (2 * pooled(span) - 1))
    # Beside the present scatter, since a model that was biased in its test has an RMSE to hide behind.
    tolerance = max(_LEAST_BIAS * math.sqrt(variance), float(stdtrit(dof, 1 - alpha / 2)) * error)
    largest = abs(mean) + stdtrit(dof, _CONFIDENCE) * error
    return Level(span, mean, tolerance, largest < _RULED_OUT_BIAS * max(reference.rmse, math.sqrt(variance)))


@dataclass(frozen=True)
class Growth:
    """The ratio of the newest errors' scatter to the old."""

    rows: int
    ratio: float
    is_clear: bool  # beyond chance, and large enough to matter
    is_bounded: bool  # a much larger one is ruled out


def _growth(scatter: np.ndarray, old: np.ndarray, rmse: float, alpha: float) -> Growth:
    """The growth of the scatter, judged by a t-test of its logarithm.

    It compares absolute errors, whose mean is steadier under long tails than that of their squares.
    """
    from scipy.special import stdtrit

    now, then = np.abs(scatter), np.abs(old)
    if not then.any() or not now.any():
        growth = float(scatter.std() / rmse)
        return Growth(len(now), growth, growth > LEAST_GROWTH, True)
    # Validation rows among the old errors may flatter, so they are scaled to the RMSE that was stated.
    usual = then.mean() * max(1, rmse / old.std())
    squared_cv = max(
        0.57, (len(then) * _squared_cv(then) + len(now) * _squared_cv(now)) / (len(then) + len(now))
    )
    factor = max(
        variance_inflation(then - then.mean(), len(now)), math.sqrt(variance_inflation(old, len(now)))
    )
    error = math.sqrt(squared_cv * factor * (1 / len(now) + 1 / len(then)))
    growth, dof = float(now.mean() / usual), max(3, min(len(now), len(then)) / factor)
    clear = growth > max(LEAST_GROWTH, math.exp(stdtrit(dof, 1 - alpha) * error))
    return Growth(
        len(now), growth, clear, growth * math.exp(stdtrit(dof, _CONFIDENCE) * error) < _RULED_OUT_GROWTH
    )


def _squared_cv(sizes: np.ndarray) -> float:
    """The squared coefficient of variation, which is 0.57 for normal errors."""
    return float(sizes.var() / sizes.mean() ** 2)
