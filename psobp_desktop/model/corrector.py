"""What follows a soft sensor's head: the correction from lab results, on the scale of the members' outputs.

A few Kalman filters each estimate the target. One corrects the network, one regresses on the inputs alone,
and the others only smooth the results. The estimate is their mean, weighted by their recent errors.
"""

from enum import StrEnum

import msgspec
import numpy as np
from msgspec.structs import replace

from psobp_desktop.engine.kalman import BIAS, COMPONENTS, GAIN, WILD, Bank, updated, with_recent
from psobp_desktop.model.heads import Z_90

SHARPNESS = 6  # a filter's weight is its mean squared error to the power of minus this
MISS_RATE = 0.1
# The interval's reach, in standard deviations, is steered to its miss rate (Gibbs and Candès 2021).
REACH_STEP, REACHES = 0.1, (Z_90, 2 * Z_90)
STEP_AGREEMENT = 2 / 3  # two wild errors are one step if they differ by less than this share of the larger

# The columns of an estimate. Each filter's own value follows them.
VALUE, REACH, OWN_VALUES = range(3)


class LabResultFate(StrEnum):
    """What became of a lab result."""

    USED = "used"
    SET_ASIDE = "set aside"  # as wild
    STEP = "step"  # wild like the one before it, and so followed at once
    NO_READING = "no reading"  # none is remembered for its time, or that one had no prediction


class Belief(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """All that a corrector has learnt from the results so far. Arrays have a first axis of filters."""

    time: float | None  # of the newest sample that was used; None before the first
    means: np.ndarray
    covariances: np.ndarray
    noises: np.ndarray  # the variance of a result's noise, as each filter sees it
    errors: np.ndarray  # the running mean of the squared errors of each filter's estimates, as they were made
    reach: float = Z_90
    suspect: float = 0.0  # the error of the last result, if that was set aside


class Corrector(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """One target's filters. Times are those of the model's time column: seconds, its own numbers, or rows."""

    centre: np.ndarray  # (features,)
    axes: np.ndarray  # (features, components)
    bank: Bank
    noises: np.ndarray  # what a `Belief` starts from
    errors: np.ndarray
    usual_age: float  # of the newest result; once it is older, filters without the network lose their weight

    def __post_init__(self) -> None:
        bank, filters = self.bank, self.noises.shape
        fits = self.axes.ndim == 2 and self.centre.shape == self.axes.shape[:1] and len(filters) == 1
        fits = fits and bank.trusts.shape == self.errors.shape == filters and bank.trusts[:1].sum() == 1
        fits = fits and bank.variances.shape == bank.lifetimes.shape == (*filters, self.width)
        positive = (bank.lifetimes, self.noises, self.errors, self.usual_age)
        if not (fits and (bank.variances >= 0).all() and all(np.all(part > 0) for part in positive)):
            raise ValueError("the filters do not fit each other")

    @property
    def width(self) -> int:
        """The number of its regressors."""
        return COMPONENTS + self.axes.shape[1]

    def start(self) -> Belief:
        means, covariances = self.bank.prior()
        return Belief(time=None, means=means, covariances=covariances, noises=self.noises, errors=self.errors)

    def regressors(self, features: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return regressors_of((features - self.centre) @ self.axes, outputs)

    def estimates(self, belief: Belief, times: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        """(rows, 2 + filters): the estimate, the reach of its 90% interval, and each filter's own value."""
        bank, ages = self.bank, np.abs(times - (times if belief.time is None else belief.time))
        loadings, variances = bank.seen_from(regressors, ages)
        values = bank.trusts[:, None] * regressors[:, GAIN] + np.vecdot(loadings, belief.means[:, None, :])
        variances += np.vecdot(loadings @ belief.covariances, loadings)
        staleness = (
            np.inf * np.ones(len(ages)) if belief.time is None else np.maximum(ages / self.usual_age, 1)
        )
        errors = belief.errors[:, None] * np.where(bank.trusts[:, None], 1, staleness)
        weights = (errors.min(axis=0) / errors) ** SHARPNESS
        weights /= weights.sum(axis=0)
        found = np.empty((len(times), OWN_VALUES + len(values)))
        found[:, VALUE] = (weights * values).sum(axis=0)
        found[:, REACH] = belief.reach * (weights * np.sqrt(variances * belief.noises[:, None])).sum(axis=0)
        found[:, OWN_VALUES:] = values.T
        return found

    def learnt(
        self, belief: Belief, time: float, regressors: np.ndarray, made: np.ndarray, result: float
    ) -> tuple[Belief, LabResultFate]:
        """The belief after one result, whose sample is from `time`, when the estimate was `made`."""
        missed = bool(abs(result - made[VALUE]) > made[REACH])
        reach = min(max(belief.reach * (1 + REACH_STEP * (missed - MISS_RATE)), REACHES[0]), REACHES[1])
        expected = self.estimates(belief, np.array([time]), regressors[None])[0]
        error, suspect = float(result - expected[VALUE]), belief.suspect
        is_wild = abs(error) > WILD * expected[REACH] / Z_90
        is_step = is_wild and abs(error - suspect) < STEP_AGREEMENT * max(abs(error), abs(suspect))

        newest = time if belief.time is None else max(time, belief.time)
        means, covariances = self.bank.aged(
            belief.means, belief.covariances, 0 if belief.time is None else newest - belief.time
        )
        if is_step:
            covariances[:, BIAS, BIAS] += error**2 / belief.noises
        loadings, unexplained = self.bank.seen_from(regressors[None], np.array([newest - time]))
        wanted = result - self.bank.trusts * regressors[GAIN]
        means, covariances, errors, variances = updated(
            means, covariances, loadings[:, 0], wanted, unexplained[:, 0]
        )
        noises = with_recent(belief.noises, errors**2 / variances)
        if is_wild and not is_step:  # wild results in a row that disagree mean that the noise has grown
            kept = replace(belief, reach=reach, suspect=error, noises=noises if suspect else belief.noises)
            return kept, LabResultFate.SET_ASIDE
        recent = with_recent(belief.errors, (result - made[OWN_VALUES:]) ** 2)
        after = Belief(
            time=newest, means=means, covariances=covariances, noises=noises, errors=recent, reach=reach
        )
        return after, LabResultFate.STEP if is_step else LabResultFate.USED


def regressors_of(components: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """(rows, regressors), from the inputs' principal components and the members' mean output."""
    ones = np.ones(len(outputs))
    return np.column_stack([ones, ones, outputs, outputs, components])
