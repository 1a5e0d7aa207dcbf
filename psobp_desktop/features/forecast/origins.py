"""From which origin each row of a new table is forecast, and what was lacking there."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.status import Cause, Flag
from psobp_desktop.features.forecast.grid import trailing_mean
from psobp_desktop.features.forecast.terms import History

_FRESH_STEPS = 3  # a gap or a jump among so many of the newest values is worth a flag


@dataclass(frozen=True)
class Origins:
    """For each row of a table, how far ahead it is forecast. The first arrays are (rows,)."""

    steps: np.ndarray  # 0 for a row that gets no forecast
    future: np.ndarray  # a mask of the rows after the last measured one of their series
    series: np.ndarray  # a number for each; -1 for a row without a time
    causes: list[Cause]
    fresh: np.ndarray  # (steps back, rows): the table's rows at the origin and just before it; -1 for none

    @classmethod
    def of(cls, history: History) -> "Origins":
        """The future is forecast from the last measured row, and earlier rows from rolling origins."""
        plan, grid = history.plan, history.grid
        targets = [history.values[own.target.spec.name] for own in plan.targets]
        measured = np.flatnonzero(~np.isnan(targets).all(axis=0))
        last = np.zeros(grid.series.max(initial=0) + 2, dtype=int)
        np.maximum.at(last, grid.series[grid.rows[measured]], measured)
        ahead = grid.places - last[grid.series]
        future = (ahead > 0) & (last[grid.series] > 0)
        steps = np.where(future, ahead, plan.rolling_steps(grid.numbers))
        too_far = steps > plan.steps
        # The newest measurements may just be missing, so such a row is forecast across that gap.
        steps = np.where(grid.places < 0, 0, np.minimum(steps, plan.steps))
        for own in plan.targets:
            steps[np.isnan(history.latest(own.target.spec.name, grid.places - steps))] = 0
        causes = [Cause(Flag.TOO_FAR, too_far), Cause(Flag.NO_HISTORY, (steps == 0) & ~too_far)]
        fresh = grid.rows[np.maximum(grid.places - steps - np.arange(_FRESH_STEPS)[:, None], 0)]
        return cls(steps, future, grid.series, [*causes, *_causes(history, steps)], fresh)


def _causes(history: History, steps: np.ndarray) -> Iterator[Cause]:
    plan, grid, rows = history.plan, history.grid, np.flatnonzero(steps)
    places = grid.places[rows]
    origins = places - steps[rows]

    def cause(flag: Flag, raised: np.ndarray, name: str = "") -> Cause:
        mask = np.zeros(len(steps), dtype=bool)
        mask[rows] = raised
        return Cause(flag, mask, name)

    for own in plan.targets:
        name = own.target.spec.name
        yield cause(Flag.NO_HISTORY, history.is_short(own, places, steps[rows]))
        gaps = np.isnan(history.values[name]).astype(float)
        yield cause(Flag.GAP, trailing_mean(gaps, origins, _FRESH_STEPS) > 0, name)
    for item in plan.used_past:
        name = item.spec.name
        yield cause(Flag.GAP, np.isnan(history.values[name][origins]), name)
        read = grid.rows[history.newest[name][origins]]
        for flag, raised in item.flags(history.columns[name]):
            yield cause(flag, raised[read] & (read >= 0), name)
    for item in plan.known:
        for flag, raised in item.flags(history.columns[item.spec.name]):
            yield cause(flag, raised[rows], item.spec.name)
