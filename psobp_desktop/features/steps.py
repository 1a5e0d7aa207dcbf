"""The steps of a recipe that are replayed on new data: formulas, rules, lags and averaging."""

import re
import unicodedata
from typing import Annotated

import msgspec

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.features.forecast.plan import MOST_STEPS
from psobp_desktop.features.formulas import Formula
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.sensor.steps import SensorSteps

LONGEST_LAG = 10_000
MOST_LAGS = 200

Lag = Annotated[int, msgspec.Meta(ge=0, le=LONGEST_LAG)]


class Steps(msgspec.Struct, frozen=True, kw_only=True):
    """A recipe's formulas, rules and ways of looking back, as the user gave them."""

    formulas: tuple[Formula, ...] = ()
    rules: tuple[Rule, ...] = ()
    lags: dict[str, tuple[Lag, ...]] = {}  # a column named here is an input at just these lags
    horizon: Lag = 0  # rows ahead; it adds to every lag
    forecast: Annotated[int, msgspec.Meta(ge=0, le=MOST_STEPS)] = 0  # every step from 1 to this is forecast
    window: float = 0.0  # seconds over which the process readings are averaged
    delay: float = 0.0  # seconds from the end of that window to the row's own time
    soft_sensor: SensorSteps | None = None

    @property
    def looks_back(self) -> bool:
        return bool(self.horizon or self.forecast or any(map(any, self.lags.values())))

    @property
    def averages(self) -> bool:
        return bool(self.window or self.delay)

    def described(self) -> list[Finding]:
        lines = [formula.words for formula in self.formulas]
        lines += [finding("rule_applied", rule=rule.words) for rule in self.rules]
        if self.averages:
            minutes = {"window": plain(self.window / 60), "delay": plain(self.delay / 60)}
            lines.append(finding("averaged", **minutes))
        if self.horizon:
            lines.append(finding("horizon", count=self.horizon))
        if self.forecast:
            lines.append(finding("forecast", count=self.forecast))
        if self.lags:
            lags = (
                finding("column_lags", name=ColumnName(name), lags=typed_lags(lags))
                for name, lags in self.lags.items()
            )
            lines.append(finding("lags", lags=listed(lags, most=MOST_LAGS)))
        return lines


def typed_lags(lags: tuple[int, ...]) -> str:
    return ",".join(map(str, lags))


def parse_lags(typed: str) -> tuple[int, ...]:
    """The lags in "0,5,10" or "1-3", sorted."""
    lags: set[int] = set()
    for part in filter(None, re.split(r"[,、;\s]+", unicodedata.normalize("NFKC", typed))):
        match = re.fullmatch(r"([0-9]{1,5})(?:[-~]([0-9]{1,5}))?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        lags.update(span)
        if not span or span[-1] > LONGEST_LAG or len(lags) > MOST_LAGS:
            raise UserError(
                text(
                    "“{lags}” cannot be lags. Give up to {most} whole numbers of rows from 0 to {longest}, "
                    "like 0,5,10 or 1-3.",
                    lags=typed,
                    most=MOST_LAGS,
                    longest=LONGEST_LAG,
                )
            )
    return tuple(sorted(lags))


def parse_horizon(typed: str) -> int:
    refusal = text("The horizon must be a whole number of rows from 0 to {most}.", most=LONGEST_LAG)
    return _whole_number(typed, LONGEST_LAG, refusal)


def parse_forecast(typed: str) -> int:
    refusal = text("The steps to forecast must be a whole number up to {most}.", most=MOST_STEPS)
    return _whole_number(typed, MOST_STEPS, refusal)


def _whole_number(typed: str, most: int, refusal: Text) -> int:
    digits = unicodedata.normalize("NFKC", typed).strip() or "0"
    if not re.fullmatch(r"[0-9]{1,5}", digits) or int(digits) > most:
        raise UserError(refusal)
    return int(digits)
