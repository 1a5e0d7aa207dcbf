"""When a soft sensor is worth suggesting, and its lengths of time as the window shows and reads them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.core.times import moments
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.derivation import Derivation
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.sensor.steps import SensorSteps, Span, is_dated, parse_span

_SPARSE = 0.5  # a target that is measured on at most this share of the rows
_MINUTE = 60.0


def suggested_lab_delay(table: Table, recipe: Recipe, selection: Selection) -> Span | None:
    """The lab delay to propose a soft sensor with, for a log with a sparse or joined target; else None.

    It is the usual time between samples, which flatters no model: few labs take longer than that.
    """
    time_column = selection.time_column
    if recipe.steps.soft_sensor or recipe.steps.looks_back or not selection.split.sequential:
        return None
    for target in selection.targets:
        joined = target.name in table.names and table[target.name].joined
        measured = np.flatnonzero(~target.gaps)
        # Results that stop early await their prediction, and are not sparse.
        if len(measured) > 2 and (joined or len(measured) <= _SPARSE * np.ptp(measured)):
            if time_column is None or time_column.kind is not Kind.TIME:
                return Span(rows=float(np.median(np.diff(measured)).round()))
            times = np.unique(moments(time_column)[measured])
            if len(steps := np.diff(times[~np.isnan(times)])):
                return Span(seconds=_MINUTE * round(float(np.median(steps)) / _MINUTE))
    return None


def sensor_changes(sensor: SensorSteps | None) -> dict[str, Any]:
    """The changes to a recipe's steps that make it a soft sensor, which has no lags or averages."""
    return {"soft_sensor": sensor} | (
        {"lags": {}, "horizon": 0, "forecast": 0, "window": 0.0, "delay": 0.0} if sensor else {}
    )


@dataclass(frozen=True)
class Lengths:
    """Lengths of time as plain numbers: minutes in a dated log, and otherwise rows."""

    dated: bool

    @classmethod
    def of(cls, table: Table, recipe: Recipe) -> "Lengths":
        return cls(any(table[name].kind is Kind.TIME for name in named(recipe.roles, Role.TIME)))

    def parse(self, typed: str) -> Span:
        """Like `parse_span`, but in a dated log a bare number is minutes."""
        is_bare = re.fullmatch(r"\s*[\d.．]+\s*", typed)
        return parse_span(f"{typed.strip()} min" if self.dated and is_bare else typed)

    def typed(self, span: Span) -> str:
        if self.dated and span.rows:
            return f"{plain(span.rows)} rows"
        return plain(round(span.seconds / _MINUTE, 2)) if self.dated else str(span)


def lab_delay_seconds(derivation: Derivation) -> float:
    """How late a model expects its lab results; 0 unless it is a soft sensor of a dated log."""
    sensor = derivation.soft_sensor
    return sensor.lab_delay if sensor and is_dated(derivation.time_column) else 0.0
