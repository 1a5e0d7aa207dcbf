"""One target of a soft sensor through time: readings come, and lab results follow them late."""

from dataclasses import dataclass

import msgspec
import numpy as np
from msgspec.structs import replace

from psobp_desktop.features.sensor.dynamics import first_knowing
from psobp_desktop.model.corrector import OWN_VALUES, REACH, VALUE, Belief, Corrector, LabResultFate
from psobp_desktop.model.heads import Z_90, Head

_USUAL_AGES_KEPT = 3
_FEWEST_KEPT = 100  # readings


class Track(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """A corrector's belief, and the recent readings for which a result may yet come, oldest first."""

    belief: Belief
    times: np.ndarray
    regressors: np.ndarray  # (readings, regressors)
    made: np.ndarray  # the corrector's `estimates`, as they were given
    waiting: np.ndarray  # a result that stood beside its reading and is not yet due; else NaN
    trusted: np.ndarray  # a mask of the readings whose results may move the belief

    @classmethod
    def start(cls, corrector: Corrector) -> "Track":
        return cls(
            belief=corrector.start(),
            times=np.zeros(0),
            regressors=np.zeros((0, corrector.width)),
            made=np.zeros((0, OWN_VALUES + len(corrector.noises))),
            waiting=np.zeros(0),
            trusted=np.zeros(0, dtype=bool),
        )


@dataclass(frozen=True)
class Tracked:
    """What a corrector made of some readings. Arrays are (readings,), on the outputs' scale."""

    track: Track  # after them
    values: np.ndarray
    reaches: np.ndarray
    ages: np.ndarray  # of the newest sample that was used; NaN before the first
    outcomes: list[tuple[float, LabResultFate]]  # of the results that fell due, each with its sample's time


@np.errstate(over="ignore", invalid="ignore")
def follow(
    corrector: Corrector,
    track: Track,
    times: np.ndarray,
    regressors: np.ndarray,
    results: np.ndarray,
    trusted: np.ndarray,
    lab_delay: float,
) -> Tracked:
    """Go through further readings in the order of their times. Each result is taken once it is due."""
    old, belief = len(track.times), track.belief
    times, regressors = np.append(track.times, times), np.vstack([track.regressors, regressors])
    made = np.vstack([track.made, np.empty((len(results), track.made.shape[1]))])
    waiting = np.append(track.waiting, np.where(trusted, results, np.nan))
    newest = np.full(len(times), np.nan)
    done, outcomes = old, []

    def estimate_up_to(end: int) -> int:
        if end > done:
            made[done:end] = corrector.estimates(belief, times[done:end], regressors[done:end])
            newest[done:end] = np.nan if belief.time is None else belief.time
        return max(done, end)

    samples = np.flatnonzero(~np.isnan(waiting))
    for sample, due in zip(samples, first_knowing(times, times[samples], lab_delay), strict=True):
        if due == len(times):
            break
        done = estimate_up_to(due)
        belief, outcome = _taken(
            corrector, belief, times[sample], regressors[sample], made[sample], waiting[sample]
        )
        waiting[sample] = np.nan
        outcomes.append((float(times[sample]), outcome))
    estimate_up_to(len(times))

    oldest = times[-1:].sum() - _USUAL_AGES_KEPT * max(corrector.usual_age, lab_delay)
    kept = slice(max(0, min(int(np.searchsorted(times, oldest)), len(times) - _FEWEST_KEPT)), None)
    track = Track(
        belief=belief,
        times=times[kept].copy(),
        regressors=regressors[kept].copy(),
        made=made[kept].copy(),
        waiting=waiting[kept].copy(),
        trusted=np.append(track.trusted, trusted)[kept].copy(),
    )
    return Tracked(track, made[old:, VALUE], made[old:, REACH], (times - newest)[old:], outcomes)


@np.errstate(over="ignore", invalid="ignore")
def with_result(
    corrector: Corrector, track: Track, time: float, result: float, reach: float
) -> tuple[Track, LabResultFate]:
    """The track after a result that is reported now. Its reading is the nearest, within `reach` of `time`."""
    distances = np.abs(track.times - time)
    if not ((distances <= reach).any() and track.trusted[distances.argmin()]):
        return track, LabResultFate.NO_READING
    at, waiting = int(distances.argmin()), track.waiting.copy()
    waiting[at] = np.nan  # it must not count twice
    belief, outcome = _taken(
        corrector, track.belief, track.times[at], track.regressors[at], track.made[at], result
    )
    return replace(track, belief=belief, waiting=waiting), outcome


def _taken(
    corrector: Corrector, belief: Belief, time: float, regressors: np.ndarray, made: np.ndarray, result: float
) -> tuple[Belief, LabResultFate]:
    if not np.isfinite(made).all():
        return belief, LabResultFate.NO_READING
    return corrector.learnt(belief, float(time), regressors, made, float(result))


def as_outputs(head: Head, measured: np.ndarray) -> np.ndarray:
    """Lab results on the scale on which they are corrected for."""
    return head.encode(measured - head.shift)


@np.errstate(over="ignore", invalid="ignore")
def with_interval(head: Head, corrector: Corrector, tracked: Tracked, ensemble: np.ndarray) -> np.ndarray:
    """(3, readings): the prediction and its interval's ends. Before any result, the head's own.

    `ensemble` is the target's part of `Model.ensemble`.
    """
    # The filters were tuned from one result to the next, and know little of a long silence. In that, the
    # interval comes to be at least the network's own.
    overdue = 1 - corrector.usual_age / np.maximum(tracked.ages, corrector.usual_age)
    least = overdue * head.interval.reach(*ensemble)
    values, reaches = tracked.values, np.maximum(np.hypot(tracked.reaches, ensemble[2]), least)
    # The head's bias suits the network's own errors; this is the log-normal mean for those that remain.
    bias = np.minimum(head.bias, head.logarithm.spread * (reaches / Z_90) ** 2 / 2) if head.logarithm else 0
    ends = values + np.minimum(bias, reaches), values - reaches, values + reaches
    corrected = [head.predict(end - head.bias) for end in ends]
    return np.where(np.isnan(tracked.ages), head.apply(*ensemble), corrected)
