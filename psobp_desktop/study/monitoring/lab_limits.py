"""The alarm on a lab result that is outside its limits, whatever the model predicted."""

from psobp_desktop.core.language import text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.ranges import Range
from psobp_desktop.model.model import Model
from psobp_desktop.study.monitoring.alarms import AlarmKind, Board
from psobp_desktop.study.monitoring.log import LogSeries


def lab_subject(target: str) -> str:
    """What that alarm is about, as against the one on the target's predictions."""
    return f"lab result of {target}"


def check_lab_limits(series: LogSeries, model: Model, now: float) -> None:
    """Let an alarm stand for each target whose newest result breaks the limits of its row."""
    board = Board(series)
    for spec in (head.target.spec for head in model.heads):
        newest = series.run(
            "SELECT s.value, p.lower_limit, p.upper_limit FROM results s INDEXED BY results_by_time"
            " LEFT JOIN readings r ON r.id = s.reading LEFT JOIN predictions p"
            " ON (p.reading, p.revision, p.target, p.step) = (r.id, r.revision, s.target, 0)"
            " WHERE s.series = $series AND s.target = ? AND s.withdrawn IS NULL"
            " ORDER BY s.time DESC, s.id DESC LIMIT 1",
            spec.name,
        ).fetchone()
        value, *ends = newest or (None, None, None)
        limit, words = model.limits.get(spec.name), None
        # Only a row can say which grade a sample is of.
        limits = limit.general if limit and not limit.grades else Range(*ends)
        if isinstance(value, float) and not limits.ends[0] <= value <= limits.ends[1]:
            words = text(
                "The lab found {name} out of specification: {value}, where the limit is {limit}.",
                name=spec.name,
                value=f"{plain(value)} {spec.unit}".rstrip(),
                limit=limits.words,
            )
        board.set(AlarmKind.SPECIFICATION, lab_subject(spec.name), words, now)
