"""What the operator's screen shows, as plain data: the cards' words, the trends, and the log's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import NO_VALUE, figure, plain, probability_words
from psobp_desktop.core.status import OK
from psobp_desktop.core.verdict import TONE_LABELS, Tone
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.model.chances import chance_name, in_percent
from psobp_desktop.study.monitoring.alarms import Alarm
from psobp_desktop.study.monitoring.classes import followed_class
from psobp_desktop.study.monitoring.clock import datetime_of, span_words
from psobp_desktop.study.monitoring.entries import Answer, Entry
from psobp_desktop.study.monitoring.present import Present
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import STANDING_TONES, result_text
from psobp_desktop.views.document import Cell, Figure, Grid, figure_cell

MOST_MOVERS = 4
_BATCH, _PREDICTED, _LOW, _HIGH = 1, 3, 4, 5  # columns of the log

MoverText = tuple[str, str, str]  # an input, its change, and the effect of that


@dataclass(frozen=True)
class CardText:
    """The lines of one target's card."""

    name: str
    value: str
    tone: Tone | None
    judgement: str
    interval: str
    age: str
    is_stale: bool
    lab: str
    verdict: str
    verdict_tone: Tone


def shown_decimals(run: Run, target: int) -> int:
    """The decimals of a present value: one fewer than in tables, since the last one only flickers."""
    return max(0, in_percent(run.model).heads[target].decimals - 1)


def card_text(run: Run, present: Present, target: int, now: float) -> CardText:
    own, freshness, model_tone = present.targets[target], present.freshness, verdict(run, target).tone
    tone, judgement = present.judgement(target, now)
    name, answer, decimals = labelled(own.spec), own.answer, shown_decimals(run, target)
    value, interval = NO_VALUE, ""
    if answer and answer.predicted is not None:
        value, low, high = (
            str(figure_cell(v, decimals)) for v in (answer.predicted, answer.low, answer.high)
        )
        interval = _("Likely {low} to {high}", low=low, high=high)
    if answer and answer.label:
        head = run.model.class_head
        followed = head.labels[followed_class(head, answer.label)] if head else answer.label
        followed = followed if followed in answer.chances else answer.label  # of an earlier model
        value, interval = answer.label, _chance_words(answer, followed)
    is_stale = bool(freshness and freshness.is_stale(now))  # the judgement then gives the age
    age = _("{age} ago", age=span_words(freshness.age(now))) if freshness and not is_stale else ""
    label = present.entry.label if present.entry else ""
    trust = _("Model verdict: {tone}.", tone=TONE_LABELS[model_tone]).rstrip(".。")
    if answer and answer.status not in (OK, judgement):  # which is why the judgement is unsure
        trust = f"{trust} · {answer.status}"
        model_tone = max(model_tone, Tone.CAUTION, key=lambda own: own.gravity)
    lab = ""
    if own.lab:
        sampled, result = own.lab
        lab = _("Lab: {value} at {time}", value=_cell(result), time=_moment(sampled, datetime_of(now)))
    return CardText(
        name=_("{name}, {count} rows ahead", name=name, count=own.steps_ahead) if own.steps_ahead else name,
        value=value,
        tone=tone,
        judgement=str(judgement),
        interval=interval,
        age=" · ".join(filter(None, [age, label])),
        is_stale=is_stale,
        lab=lab,
        verdict=trust,
        verdict_tone=model_tone,
    )


def mover_texts(run: Run, present: Present, target: int) -> tuple[str, list[MoverText]]:
    """A title, and the inputs that moved the target visibly. Without an earlier row there is no title."""
    if present.compared_with is None or present.entry is None:
        return "", []
    decimals, since = shown_decimals(run, target), present.compared_with.time
    movers = [
        (
            mover.spec.name,
            f"{_reading(mover.before)} → {_reading(mover.now)}",
            f"{mover.effect:+.{decimals}f}",
        )
        for mover in present.targets[target].movers[:MOST_MOVERS]
        if round(mover.effect, decimals)
    ]
    if round(correction := _lab_correction(run, present, target), decimals):
        movers = [*movers[: MOST_MOVERS - 1], (_("Correction by the lab"), "", f"{correction:+.{decimals}f}")]
    time = _moment(since, present.entry.time)
    if head := run.model.class_head:
        answer = present.targets[target].answer
        name = chance_name(head.labels[followed_class(head, answer.label if answer else None)])
        return _("{name}: points since {time}", name=name, time=time), movers
    if len(present.targets) > 1:
        return _("What moved {name} since {time}", name=present.targets[target].spec.name, time=time), movers
    return _("What moved it since {time}", time=time), movers


def _lab_correction(run: Run, present: Present, target: int) -> float:
    """The part of a soft sensor's move that its inputs do not explain."""
    own = present.targets[target]
    before = present.compared_with.answers.get(own.spec.name) if present.compared_with else None
    if not (run.model.derivation.soft_sensor and before and own.answer and before.model == own.answer.model):
        return 0.0
    if before.predicted is None or own.answer.predicted is None:
        return 0.0
    return own.answer.predicted - before.predicted - sum(mover.effect for mover in own.movers)


def alarm_times(alarm: Alarm) -> str:
    if alarm.cleared:
        return _("{time}, now over", time=_moment(alarm.raised))
    return _("Since {time}", time=_moment(alarm.raised))


def log_grid(entries: Sequence[Entry]) -> Grid:
    """A line for each target of each logged row, tinted unless it passed."""
    lines = [(entry, target, answer) for entry in entries for target, answer in entry.answers.items()]
    header = [_("Time"), _("Batch number"), _("Target"), _("Predicted"), _("90% low"), _("90% high")]
    header += [_("Lab result"), _("Status"), _("Model"), _("Inputs")]
    rows = [_log_row(*line) for line in lines]
    tones: dict[int, Tone] = {
        row: tone for row, (*_at, answer) in enumerate(lines) if (tone := _tone(answer)) is not Tone.GOOD
    }
    hidden = set() if any(entry.label for entry in entries) else {_BATCH}
    if rows and all(row[_LOW] is None and not isinstance(row[_PREDICTED], Figure) for row in rows):
        hidden |= {_LOW, _HIGH}  # classes have no interval
    kept = [column for column in range(len(header)) if column not in hidden]
    return Grid([header[at] for at in kept], [[row[at] for at in kept] for row in rows], tones=tones)


def _log_row(entry: Entry, target: str, answer: Answer) -> list[Cell]:
    predicted, low, high = map(figure_cell, (answer.predicted, answer.low, answer.high))
    status = str(answer.status if answer.standing is None else result_text(answer.standing, answer.status))
    if answer.label:
        predicted = f"{answer.label} ({probability_words(answer.chances[answer.label])})"
        status = str(answer.status)
    result = entry.results.get(target)
    if isinstance(result, str) or (result is not None and answer.label):
        lab: Cell = _cell(result)
    else:
        lab = figure_cell(result)
    shown = (None, entry.label, entry.time.isoformat())  # in columns of their own
    inputs = "; ".join(f"{name} = {_cell(cell)}" for name, cell in entry.cells.items() if cell not in shown)
    return [entry.time, entry.label, target, predicted, low, high, lab, status, str(answer.model), inputs]


def _chance_words(answer: Answer, label: str) -> str:
    return _("{name}: {chance}", name=chance_name(label), chance=probability_words(answer.chances[label]))


def _tone(answer: Answer) -> Tone:
    if answer.standing is not None:
        return STANDING_TONES[answer.standing]
    return Tone.GOOD if answer.status == OK else Tone.CAUTION


def _cell(cell: float | str) -> str:
    return cell if isinstance(cell, str) else plain(cell)


def _reading(cell: float | str | None) -> str:
    if cell is None:
        return NO_VALUE
    return cell if isinstance(cell, str) else plain(float(figure(cell)))


def _moment(time: datetime, now: datetime | None = None) -> str:
    """A time, with its date unless that is the date of `now`."""
    return f"{time:%H:%M}" if now and now.date() == time.date() else f"{time:%m-%d %H:%M}"
