"""Whether new rows keep the time step and the working week that a model was trained on."""

import numpy as np

from psobp_desktop.core.calendar import Calendar
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.core.times import DAY
from psobp_desktop.features.time_order.timeline import Timeline, calendar_of


def require_calendar(calendar: Calendar, time_column: Column, group: Column | None, lagged: bool) -> None:
    """Refuse rows that keep another calendar. Where they are too few to tell, each lacks its history."""
    timeline = Timeline.of(time_column.gaps, time_column, group, calendar)
    if _is_another_step(timeline.steps(), lagged):
        raise UserError(
            text(
                "These rows are {step} apart, but the model counts steps of {trained}.",
                step=_duration(calendar_of(time_column, group).step, time_column.kind),
                trained=_duration(calendar.step, time_column.kind),
            )
        )
    # A few such rows are overtime. Many are another working week, in which a lag means another row.
    paused = calendar.in_pause(np.unique(timeline.times))
    if lagged and paused.sum() >= max(4, 0.15 * len(paused)):
        raise UserError(
            text(
                "Many of these rows fall on days or hours that the model's lags skip, such as weekends. "
                "Leave those rows out, or train a model on rows like these."
            )
        )


def _is_another_step(steps: np.ndarray, lagged: bool) -> bool:
    """Whether rows this many of a model's steps apart are clearly not on its step."""
    if len(steps) < 2:
        return False
    usual = np.quantile(steps, 0.5, method="lower")
    is_even = np.mean(np.abs(steps / usual - 1) < 0.02) > 0.6
    if abs(usual - 1) >= 0.5:  # an average can be taken over uneven rows
        return len(steps) > 2 and bool(lagged or is_even)
    return bool(is_even and abs(usual - 1) > 0.05)


def _duration(step: float, kind: Kind) -> Text | str:
    if kind is not Kind.TIME:
        return plain(step)
    if step >= 2 * DAY:
        return text("{count} days", count=round(step / DAY))
    if step >= 3 * 3600:
        return text("{count} h", count=plain(round(step / 3600, 2)))
    return text("{count} min", count=plain(round(step / 60, 3)))
