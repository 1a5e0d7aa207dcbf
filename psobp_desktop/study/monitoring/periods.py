"""A shift, a day or a month of the log, and its figures."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import StrEnum

import numpy as np

from psobp_desktop.evaluation.metrics import Scores, score
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.model.limits import Standing
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.monitoring.trend import Trend


class PeriodKind(StrEnum):
    """What a report covers."""

    SHIFT = "shift"
    DAY = "day"
    MONTH = "month"


@dataclass(frozen=True)
class Period:
    """The time that a report covers. Its end is not included."""

    span: PeriodKind
    start: datetime
    end: datetime


def period_of(
    span: PeriodKind, moment: datetime, shift_start: time = time(8), shift_hours: int = 8
) -> Period:
    """The shift, calendar day or month that holds a moment. Shifts follow each other from `shift_start`."""
    midnight = datetime.combine(moment, time())
    if span is PeriodKind.DAY:
        return Period(span, midnight, midnight + timedelta(days=1))
    if span is PeriodKind.MONTH:
        first = midnight.replace(day=1)
        return Period(span, first, (first + timedelta(days=31)).replace(day=1))
    length = timedelta(hours=shift_hours)
    start = moment - (moment - datetime.combine(moment, shift_start)) % length
    return Period(span, start, start + length)


def recent_period(
    span: PeriodKind, now: datetime, preferences: Preferences, previous: bool = False
) -> Period:
    """The shift, day or month that is running, or the one before it."""
    period = period_of(span, now, preferences.shift_start, preferences.shift_hours)
    return recent_period(span, period.start - timedelta(seconds=1), preferences) if previous else period


@dataclass(frozen=True)
class Figures:
    """How one target fared. A rate is None where no row could give it."""

    predicted: int  # rows
    passed: int
    doubtful: int
    failed: int
    results: int
    failed_results: int
    lab_pass_rate: float | None
    scores: Scores | None
    coverage: float | None  # the share of lab results within the interval
    hit_rate: float | None  # and within the tolerance

    @property
    def pass_rate(self) -> float | None:
        """Among all rows that had limits: a doubtful row has not passed."""
        judged = self.passed + self.doubtful + self.failed
        return self.passed / judged if judged else None


def figures_of(trend: Trend, target: int, tolerance: Tolerance | None) -> Figures:
    predicted, measured, standing = (a[:, target] for a in (trend.predicted, trend.measured, trend.standing))
    lower, upper = trend.lower_limit[:, target], trend.upper_limit[:, target]
    tested, limited = ~np.isnan(measured), ~(np.isnan(lower) & np.isnan(upper))
    both = tested & ~np.isnan(predicted)
    passed, failed = (int(np.sum(standing == code)) for code in (Standing.WITHIN, Standing.OUTSIDE))
    inside = (trend.low[:, target] <= measured) & (measured <= trend.high[:, target])
    outside = (measured < lower) | (measured > upper)
    errors = (predicted - measured)[both]
    return Figures(
        predicted=int(np.sum(~np.isnan(predicted))),
        passed=passed,
        doubtful=int(np.sum(~np.isnan(standing))) - passed - failed,
        failed=failed,
        results=int(tested.sum()),
        failed_results=int(outside.sum()),
        lab_pass_rate=_share(~outside[tested & limited]),
        scores=score(measured[both], predicted[both]) if both.any() else None,
        coverage=_share(inside[both]),
        hit_rate=tolerance.hit_rate(measured[both], errors) if tolerance and both.any() else None,
    )


def _share(mask: np.ndarray) -> float | None:
    return float(mask.mean()) if len(mask) else None
