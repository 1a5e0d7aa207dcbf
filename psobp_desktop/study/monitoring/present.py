"""The present state, for the operator's screen: each target's value, its age, and the alarms."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.core.status import FLAG_WORDS, OK, Flag
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.core.times import DAY
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.model.limits import Standing
from psobp_desktop.model.model import Model
from psobp_desktop.study.monitoring import clock
from psobp_desktop.study.monitoring.alarms import Alarm, AlarmKind, alarms_during
from psobp_desktop.study.monitoring.classes import followed_class
from psobp_desktop.study.monitoring.entries import Answer, Entry, entries_where, newer_model
from psobp_desktop.study.monitoring.lab_limits import lab_subject
from psobp_desktop.study.monitoring.log import LogSeries
from psobp_desktop.study.monitoring.movers import Mover, movers_between
from psobp_desktop.study.monitoring.outlook import Outlook, outlook_of
from psobp_desktop.study.monitoring.results import usual_step
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import STANDING_LABELS, STANDING_TONES

_STALE_STEPS, _SOONEST_STALE, _STALE_WITHOUT_STEP = 3, 60.0, 3600.0
_AHEAD = 600.0  # seconds by which a logger's clock may be ahead of this PC's
_COMPARED_SECONDS, _COMPARED_ROWS = 1800.0, 60  # how far back the row lies that the newest is compared with
_MOST_PAST_ALARMS = 20


@dataclass(frozen=True)
class Freshness:
    """When the newest row was taken, and for how long it counts as current."""

    taken: float
    lasts: float

    def age(self, now: float | None = None) -> float:
        return max(0.0, (clock.now() if now is None else now) - self.taken)

    def is_stale(self, now: float | None = None) -> bool:
        """By the clock, so that a screen which gets no more updates still turns stale."""
        return self.age(now) > self.lasts


@dataclass(frozen=True)
class TargetNow:
    """One target's present value."""

    spec: ColumnSpec
    answer: Answer | None
    steps_ahead: int  # of a forecast; else 0
    doubt: Text | None  # why even a value within its limits is not green
    lab: tuple[datetime, float | str] | None  # the newest result
    movers: list[Mover]  # the largest effect first


@dataclass(frozen=True)
class Present:
    """What the log says now."""

    entry: Entry | None  # the newest row
    freshness: Freshness | None
    compared_with: Entry | None  # the row since which the movers have moved
    targets: list[TargetNow]
    alarms: list[Alarm]  # those that stand, then those of the last day that ended unacknowledged
    outlook: Outlook | None = None  # of a forecast
    newer_model: Text | None = (
        None  # one that is younger than this, and has predicted some of the newest rows
    )

    def judgement(self, target: int, now: float | None = None) -> tuple[Tone | None, Text]:
        """A target's colour and its words. It has no colour where there is nothing to pass or fail."""
        answer, doubt = self.targets[target].answer, self.targets[target].doubt
        if self.freshness is None:
            return None, text("No data yet")
        if self.freshness.is_stale(now):
            return Tone.CAUTION, text("Stale: {age} old", age=clock.span_words(self.freshness.age(now)))
        if answer is None or (answer.predicted is None and answer.label is None):
            return Tone.CAUTION, answer.status if answer else FLAG_WORDS[Flag.NO_PREDICTION]
        if answer.standing is not None and answer.standing < Standing.UNSURE:
            words = text("Alarm") if answer.label else STANDING_LABELS[answer.standing]
            return STANDING_TONES[answer.standing], words
        if answer.status != OK or doubt:
            return Tone.CAUTION, doubt if doubt and answer.status == OK else answer.status
        if answer.standing is None:
            return None, text("Predicted") if answer.label else text("No limits set")
        words = text("No alarm") if answer.label else STANDING_LABELS[answer.standing]
        return STANDING_TONES[answer.standing], words


def newest_rows(series: LogSeries, count: int, now: float) -> list[Entry]:
    """The newest rows, newest first. A row that a slip has dated in the future does not hide them."""
    order = f"ORDER BY time DESC, id DESC LIMIT {count:d}"
    rows = entries_where(series, f"time <= ? {order}", now + _AHEAD)
    ahead = entries_where(series, f"time > ? {order}", now + _AHEAD)
    # Where the source's clock is ahead, those rows are the ones that keep coming.
    keep_coming = ahead and (not rows or ahead[0].id > rows[0].id)
    return (ahead + rows)[:count] if keep_coming else rows


def freshness_of(series: LogSeries, newest: Entry, stale_after: float) -> Freshness:
    step = usual_step(series)
    lasts = stale_after or (max(_SOONEST_STALE, _STALE_STEPS * step) if step else _STALE_WITHOUT_STEP)
    return Freshness(min(newest.seconds, newest.logged), lasts)


def present_of(series: LogSeries, run: Run, stale_after: float, now: float) -> Present:
    model, rows = run.model, newest_rows(series, _COMPARED_ROWS, now)
    alarms = alarms_during(series, now - DAY, np.inf)
    standing = sorted((a for a in alarms if not a.cleared), key=lambda a: list(AlarmKind).index(a.kind))
    past = [alarm for alarm in alarms if alarm.cleared and not alarm.acknowledged][:_MOST_PAST_ALARMS]
    outlook = outlook_of(series, model) if model.derivation.forecast else None
    # The rows of a forecast's plan say nothing of the present.
    newest = outlook.origin if outlook else next(iter(rows), None)
    before = _compared_row(model, rows)
    movers = movers_between(series, model, before, newest) if newest and before else {}
    targets = []
    for target, spec in enumerate(model.target_specs):
        doubt, lab = _doubt(run, target, standing), _newest_result(series, spec.name)
        step, answer = 0, None
        if outlook:
            step, answer = outlook.gravest(target, spec.name, run.title)
        elif newest and not model.derivation.forecast:
            step = max(ahead := newest.forecasts.get(spec.name, {}), default=0)
            answer = ahead[step] if step else newest.answers.get(spec.name)
        head = model.class_head
        output = followed_class(head, answer.label if answer else None) if head else target
        targets.append(TargetNow(spec, answer, step, doubt, lab, movers.get(output, [])))
    freshness = freshness_of(series, newest, stale_after) if newest else None
    return Present(
        newest,
        freshness,
        before,
        targets,
        standing + past,
        outlook,
        newer_model(series, clock.seconds_of(run.last_changed)),
    )


def _doubt(run: Run, target: int, standing: list[Alarm]) -> Text | None:
    name = run.model.target_specs[target].name
    for alarm in standing:
        if alarm.subject == lab_subject(name):
            return text("The last lab result is outside")
        if alarm.kind is AlarmKind.DRIFT and alarm.subject == name:
            return text("The model is drifting")
        if alarm.kind is AlarmKind.STUCK:
            return text("{name} seems stuck", name=alarm.subject)
    return text("The model is poor") if verdict(run, target).tone is Tone.POOR else None


def _newest_result(series: LogSeries, target: str) -> tuple[datetime, float | str] | None:
    found = series.run(
        "SELECT coalesce(time - span, logged), value FROM results INDEXED BY results_by_time"
        " WHERE series = $series AND target = ? AND withdrawn IS NULL ORDER BY time DESC, id DESC LIMIT 1",
        target,
    ).fetchone()
    return (clock.datetime_of(found[0]), found[1]) if found else None


def _compared_row(model: Model, rows: list[Entry]) -> Entry | None:
    """The row half an hour before the newest, or else the one just before it."""
    if len(rows) < 2 or model.derivation.forecast:  # no single input moves a forecast
        return None
    recent = [row for row in rows[1:] if 0 < rows[0].seconds - row.seconds <= _COMPARED_SECONDS]
    return recent[-1] if recent and model.derivation.time_column else rows[1]
