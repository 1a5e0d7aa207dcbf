"""Set points over a grid of conditions, such as line speed by wanted weight."""

import math
import re
import unicodedata
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from itertools import product
from threading import Event

import numpy as np

from psobp_desktop.analysis.set_points.advice import Advice, Reach, best_advice, check_goals
from psobp_desktop.analysis.set_points.problem import (
    Goal,
    SetPointProblem,
    parse_setting,
    variable_named,
    with_limits_as_goals,
)
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.totals import impossible_total, with_present_totals
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import find_name
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.reading.typed import parse_number

MOST_CELLS = 400


@dataclass(frozen=True)
class ConditionAxis:
    """Values at which an input is fixed, or at which a target is wanted."""

    spec: ColumnSpec
    place: int  # among the targets, or among the decision variables
    is_target: bool
    values: tuple[float, ...]


@dataclass(frozen=True)
class SetPointTable:
    """The advice for every condition of a grid."""

    axes: list[ConditionAxis]
    conditions: list[tuple[float, ...]]  # the last axis runs fastest
    cells: list[Advice]


def parse_axes(steady: SteadyModel, typed: Iterable[tuple[str, str]]) -> list[ConditionAxis]:
    """The table's one or two axes, from each one's column name and typed values."""
    axes = [_axis(steady, name, values) for name, values in typed]
    if not 1 <= len({axis.spec for axis in axes}) == len(axes) <= 2:
        raise UserError(text("A table runs over one column, or over two different ones."))
    _check_size(math.prod(len(axis.values) for axis in axes))
    return axes


def _axis(steady: SteadyModel, name: str, typed: str) -> ConditionAxis:
    targets = steady.model.target_specs
    if (target := find_name(name, [spec.name for spec in targets])) is not None:
        return ConditionAxis(targets[target], target, True, _numbers(targets[target], typed))
    variable = steady.variables[place := variable_named(steady, name)]
    if variable.is_number:
        return ConditionAxis(variable.spec, place, False, _numbers(variable.spec, typed))
    levels = [part.strip() for part in re.split("[,，、;；]", typed) if part.strip()] or variable.levels
    return ConditionAxis(
        variable.spec, place, False, tuple(parse_setting(variable, level) for level in levels)
    )


def _numbers(spec: ColumnSpec, typed: str) -> tuple[float, ...]:
    """The numbers in "80,100,120", or in "80:160:20" for first, last and step."""
    entry = unicodedata.normalize("NFKC", typed)
    parts = [part for part in re.split(":" if ":" in entry else r"[,、;\s]", entry) if part.strip()]
    _check_size(len(parts))
    numbers = [parse_number(spec, part) for part in parts]
    if numbers and ":" not in entry:
        return tuple(numbers)
    if len(numbers) != 3 or numbers[2] <= 0 or numbers[1] < numbers[0]:
        raise UserError(
            text(
                "Give the values of {name} as a list, such as 80,100,120, or as first:last:step.",
                name=spec.name,
            )
        )
    first, last, step = numbers
    count = math.floor(min((last - first) / step, MOST_CELLS) + 1e-9) + 1
    return tuple(float(plain(value)) for value in first + step * np.arange(count))


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise UserError(
            text("A table holds at most {count} conditions. Take larger steps.", count=MOST_CELLS)
        )


def fill_table(
    steady: SteadyModel, problem: SetPointProblem, axes: list[ConditionAxis], stop: Event | None = None
) -> Generator[float, None, SetPointTable]:
    """Find the set points for every condition, yielding the share that is done.

    Each cell starts from the same present settings.
    """
    conditions, cells = list(product(*(axis.values for axis in axes))), []
    given = problem.given | {axis.place for axis in axes if not axis.is_target}
    by_limits = problem.by_limits - {axis.place for axis in axes if axis.is_target}
    for values in conditions:
        goals, present, free = dict(problem.goals), problem.present.copy(), dict(problem.free)
        for axis, value in zip(axes, values, strict=True):
            if axis.is_target:
                goals[axis.place] = Goal(Range(value, value))
            else:
                present[axis.place] = value
                free.pop(axis.place, None)
        cell = replace(problem, goals=goals, present=present, free=free, given=given, by_limits=by_limits)
        cell = with_present_totals(steady, with_limits_as_goals(steady, cell))
        check_goals(steady, cell)
        if impossible := impossible_total(steady, cell):
            cells.append(Advice.refusal(steady, cell, Reach.IMPOSSIBLE_TOTAL, impossible))
        else:
            cells.append(best_advice(steady, cell, stop))
        yield len(cells) / len(conditions)
    return SetPointTable(axes, conditions, cells)
