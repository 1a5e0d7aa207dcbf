"""Making a model's derivation from a table, its roles and a recipe's steps."""

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import Column, Kind, Table, value_codes
from psobp_desktop.core.times import holds_years
from psobp_desktop.features.columns.roles import Role, Roles, named
from psobp_desktop.features.derivation import Derivation, Feed
from psobp_desktop.features.formulas import needed_for, raw_names
from psobp_desktop.features.sensor.process_log import SoftSensor, run_side_by_side
from psobp_desktop.features.sensor.steps import GivenDynamics, SensorSteps
from psobp_desktop.features.splitting.grouping import FEWEST_GROUPS
from psobp_desktop.features.splitting.split import time_rank
from psobp_desktop.features.steps import Steps
from psobp_desktop.features.time_order.timeline import calendar_of

MOST_DERIVED_CELLS = 200_000_000


def fit_derivation(table: Table, roles: Roles, steps: Steps) -> Derivation:
    """The derivation that a prepared table, its roles and the steps call for."""
    time_column, group, series = (
        next((table[name] for name in named(roles, role)), None)
        for role in (Role.TIME, Role.GROUP, Role.SERIES)
    )
    inputs = [table[name] for name in named(roles, Role.INPUT)]
    if time_column is None and (steps.looks_back or len(inputs) == 1):
        time_column = next(filter(holds_years, inputs), None)  # years that are an input order the rows too
    _check_steps(steps, dated=time_column is not None and time_column.kind is Kind.TIME)
    if group and not series and (steps.horizon or steps.forecast) and _are_series(group, time_column):
        series = group
    group = series or group
    feeds, computed = _feeds(table, roles, steps)
    _check_feeds(feeds, roles, steps, len(table))
    ruled = require_columns(table, [rule.column for rule in steps.rules])
    used = [*(name for name in roles if roles[name] is not Role.IGNORE), *(column.name for column in ruled)]
    formulas = needed_for(used, steps.formulas)
    derivation = Derivation(
        feeds=tuple(feeds),
        computed=tuple(computed),
        formulas=tuple(formulas),
        operands=tuple(table[name].spec for name in raw_names([f.name for f in formulas], formulas)),
        rules=steps.rules,
        rule_columns=tuple(column.spec for column in ruled),
        time_column=time_column.spec if time_column else None,
        group=group.spec if group else None,
        by_series=series is not None,
        calendar=calendar_of(time_column, group),
        horizon=steps.horizon,
        window=steps.window,
        delay=steps.delay,
    )
    if steps.soft_sensor is None:
        return derivation
    return _as_soft_sensor(derivation, steps.soft_sensor, time_column, group)


def _check_steps(steps: Steps, dated: bool) -> None:
    """Refuse steps that need dates where there are none, or that exclude each other."""
    if any(rule.seconds for rule in steps.rules) and not dated:
        raise UserError(
            text(
                "Steady running over a time needs a column of dates and times with the role Time. "
                "Without one, give the span in rows, such as 10 rows."
            )
        )
    if steps.averages and not dated:
        raise UserError(text("Averaging needs a column of dates and times with the role Time."))
    if steps.forecast and (steps.horizon or steps.lags or steps.averages or steps.soft_sensor):
        raise UserError(
            text("A forecast finds its own lags. Remove the lags, horizon, averaging and Soft sensor.")
        )
    if steps.soft_sensor and (steps.looks_back or steps.averages):
        raise UserError(
            text("A soft sensor finds its own dead times and lags. Remove the lags, horizon and averaging.")
        )


def _check_feeds(feeds: list[Feed], roles: Roles, steps: Steps, row_count: int) -> None:
    """Refuse lags that give the target away, or that are too many."""
    for feed in feeds if not steps.forecast else ():
        if roles[feed.source.name] is Role.TARGET and not feed.shift:
            raise UserError(
                text(
                    "Lag 0 of the target {name} is the answer itself. Start at 1, or set a horizon.",
                    name=feed.source.name,
                )
            )
    if len(feeds) * row_count > MOST_DERIVED_CELLS and steps.looks_back:
        raise UserError(
            text("These lags would make over {count:,} cells. Use fewer.", count=MOST_DERIVED_CELLS)
        )


def _are_series(group: Column, time_column: Column | None) -> bool:
    """Whether groups share their time, so that to hold some out would not be to test on the future.

    A clock of plain numbers may start again with each batch.
    """
    is_shared_clock = time_column is None or time_column.kind is Kind.TIME or holds_years(time_column)
    codes = value_codes(group)[np.argsort(time_rank(time_column, len(group.values)), kind="stable")]
    count = len(np.unique(codes))
    recurring = np.count_nonzero(np.diff(codes)) >= 2 * count
    return count < FEWEST_GROUPS or (is_shared_clock and bool(recurring))


def _as_soft_sensor(
    derivation: Derivation, steps: SensorSteps, time_column: Column | None, group: Column | None
) -> Derivation:
    """The derivation with the dynamics that the user gave. Training finds the others."""
    by_group = derivation.by_series or (group is not None and run_side_by_side(group, time_column))
    calendar = derivation.calendar if by_group or not group else calendar_of(time_column, None)
    clock = derivation.time_column, calendar.step or 1.0
    feeds = tuple(
        msgspec.structs.replace(
            feed, dynamics=steps.dynamics.get(feed.source.name, GivenDynamics()).lengths(*clock)
        )
        if feed.source.kind is Kind.NUMBER
        else feed
        for feed in derivation.feeds
    )
    given = tuple(feed.source.name for feed in feeds if feed.source.name in steps.dynamics)
    sensor = SoftSensor(
        step=clock[1], lab_delay=steps.lab_delay.length(*clock), by_group=by_group, given=given
    )
    return msgspec.structs.replace(derivation, feeds=feeds, calendar=calendar, soft_sensor=sensor)


def _feeds(table: Table, roles: Roles, steps: Steps) -> tuple[list[Feed], list[Feed]]:
    """The raw inputs, and the formula inputs that are computed from them."""
    targets = named(roles, Role.TARGET)
    if steps.forecast:  # its terms take their place once it has been learnt
        return [Feed(table[name].spec) for name in (*targets, *named(roles, Role.INPUT))], []

    def feed(column: Column, lag: int, direct: bool = True) -> Feed:
        averaged = steps.averages and column.name not in targets and not column.joined
        return Feed(column.spec, lag + steps.horizon, averaged, direct)

    lags = {name: lags_of(name, roles, steps) for name in table.names}
    computed: list[Feed] = []
    indirect: dict[str, set[int]] = {}
    for name in (formula.name for formula in steps.formulas if roles.get(formula.name) is Role.INPUT):
        own, lags[name] = lags[name], ()
        computed += [feed(table[name], lag) for lag in own]
        for operand in raw_names([name], steps.formulas, targets):
            if operand in targets and 0 in own and not steps.horizon:
                raise UserError(
                    text(
                        "{name} is computed from the target {target}, and would give the answer away. "
                        "Ignore it, or give it lags from 1.",
                        name=name,
                        target=operand,
                    )
                )
            indirect.setdefault(operand, set()).update(own)
    feeds = [
        feed(column, lag, direct=lag in lags[column.name])
        for column in table.columns
        for lag in dict.fromkeys([*lags[column.name], *sorted(indirect.get(column.name, ()))])
    ]
    return feeds, computed


def lags_of(name: str, roles: Roles, steps: Steps) -> tuple[int, ...]:
    """The lags at which a column is an input, before the horizon is added; none if it is no input."""
    if roles.get(name) is Role.INPUT:
        return steps.lags.get(name, (0,))
    # A series with nothing beside it is forecast from its own latest value.
    alone = steps.horizon and not named(roles, Role.INPUT)
    return steps.lags.get(name, (0,) if alone else ()) if roles.get(name) is Role.TARGET else ()
