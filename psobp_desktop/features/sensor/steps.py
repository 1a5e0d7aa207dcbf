"""What the user says of a soft sensor: how late the lab reports, and any dynamics that are known."""

import re
import unicodedata
from typing import Annotated

import msgspec

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.core.times import DAY
from psobp_desktop.features.sensor.dynamics import Dynamics
from psobp_desktop.features.time_order.durations import parse_duration

LONGEST_SPAN = 100_000  # rows

Amount = Annotated[float, msgspec.Meta(ge=0, le=1e10)]


class Span(msgspec.Struct, frozen=True):
    """A length of time as it was given: in rows, or in seconds."""

    rows: Amount = 0.0
    seconds: Amount = 0.0

    def __str__(self) -> str:
        """As `parse_span` reads it."""
        if not self.seconds:
            return plain(self.rows)
        unit, size = next((own for own in (("h", 3600), ("min", 60)) if self.seconds % own[1] == 0), ("s", 1))
        return f"{plain(self.seconds / size)} {unit}"

    def length(self, time_column: ColumnSpec | None, step: float) -> float:
        """Its length in the unit of a time column whose rows are `step` apart."""
        if self.seconds and not is_dated(time_column):
            raise UserError(
                text(
                    "“{time}” needs a column of dates and times with the role Time. Give a number of rows.",
                    time=str(self),
                )
            )
        if (length := self.seconds + self.rows * step) > LONGEST_SPAN * step:
            raise UserError(text("“{time}” is over {most:,} rows long.", time=str(self), most=LONGEST_SPAN))
        return length


class GivenDynamics(msgspec.Struct, frozen=True):
    """A dead time and a lag as the user gave them."""

    dead_time: Span = Span()
    lag: Span = Span()

    def __str__(self) -> str:
        """As `parse_dynamics` reads it."""
        return f"{self.dead_time}, {self.lag}"

    def lengths(self, time_column: ColumnSpec | None, step: float) -> Dynamics:
        return Dynamics(self.dead_time.length(time_column, step), self.lag.length(time_column, step))


class SensorSteps(msgspec.Struct, frozen=True, kw_only=True):
    """A recipe's choices for a soft sensor."""

    lab_delay: Span = Span()  # from taking a sample to its result
    dynamics: dict[str, GivenDynamics] = {}  # those of other inputs are found in training


def is_dated(time_column: ColumnSpec | None) -> bool:
    return time_column is not None and time_column.kind is Kind.TIME


def parse_span(typed: str) -> Span:
    """Rows from a plain number, or a time from "30 min", "2 h" or the like."""
    entry = unicodedata.normalize("NFKC", typed).strip().lower() or "0"
    if match := re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?)\s*(?:rows?|行)?", entry):
        return Span(rows=float(match[1]))
    return Span(seconds=parse_duration(typed))


def parse_dynamics(typed: str) -> GivenDynamics | None:
    """A dead time and a lag from "10 min, 25 min" or "3,8"; None from "auto"."""
    parts = re.split(r"[,、;]", unicodedata.normalize("NFKC", typed))
    if parts[0].strip().lower() in ("auto", "自动") and len(parts) == 1:
        return None
    if len(parts) != 2:
        raise UserError(
            text("“{entry}” must be a dead time and a lag, such as 10min,25min or in rows 3,8.", entry=typed)
        )
    return GivenDynamics(*map(parse_span, parts))


def length_words(length: float, time_column: ColumnSpec | None, step: float) -> Finding:
    """A length in a time column's unit, in words: as a time if the column holds dates, and else in rows."""
    if not is_dated(time_column):
        return finding("in_rows", count=plain(round(length / step, 1)))
    units = (("in_days", DAY, DAY), ("in_hours", 3600, 3600), ("in_minutes", 60, 5), ("in_seconds", 1, 0))
    code, size = next((code, size) for code, size, least_step in units if step >= least_step)
    return finding(code, count=plain(round(length / size, 1 if step >= size else 2)))
