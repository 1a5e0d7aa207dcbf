"""Finding a forecast's lags, seasons and linear weights, from the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Column
from psobp_desktop.core.times import DAY
from psobp_desktop.engine.forward_ridge import BLOCKS, PENALTIES, BlockedRidge
from psobp_desktop.features.encoding import Category, Input, fit_input, fit_quantity
from psobp_desktop.features.forecast.grid import TimeGrid
from psobp_desktop.features.forecast.plan import Autoregression, Forecast, Prior, ScaleBasis
from psobp_desktop.features.forecast.seasons import LONGEST_SEASON, calendar_seasons, own_season
from psobp_desktop.features.forecast.terms import PERIODS, History, Terms
from psobp_desktop.features.time_order.timeline import Timeline

_MOST_LAGS = 24
_ROWS_PER_LAG = 12
_MOST_SWITCH_VALUES = 4
_MOST_PAIRS = 400_000  # over all steps
_MOST_ROWS = 20_000  # for one step
_PROBED_STEPS = 3  # on which choices are made
_MOST_TRIED_FAMILIES = 24
_CLEARLY_LESS = 0.99  # of the squared error; a family that does less harm is left to the penalty
_ALIKE_SPREADS = 1.5  # series whose spreads differ by more cannot share one scale


@dataclass(frozen=True)
class Learnt:
    """A forecast's plan, with the weights by which a training row is forecast as if it were new."""

    plan: Forecast
    blocks: np.ndarray  # for each row of the table, its block of time; `BLOCKS` for one not learnt from
    weights: list[np.ndarray]  # for each target (steps, blocks + 1, 1 + terms)


def outline(
    steps: int,
    timeline: Timeline,
    dated: bool,
    targets: Sequence[Column],
    past: Sequence[Column],
    known: Sequence[Column],
    rows: np.ndarray,
) -> Forecast:
    """The plan of a forecast that learns from `rows`, as yet without its choices and weights."""
    grid, learnt = TimeGrid.of(timeline, LONGEST_SEASON), np.isin(np.arange(timeline.count), rows)
    values = grid.spread_out(np.where(learnt, targets[0].values, np.nan))
    ends = _series_ends(grid, rows)
    stretches = [values[first : last + 1][-_MOST_ROWS:] for first, last in ends]
    length = int(np.median(list(map(len, stretches))))
    seasons = calendar_seasons(timeline.calendar, length) if dated else []
    span, step = np.ptp(timeline.times[learnt[timeline.rows]]), timeline.calendar.step
    # The waves of the calendar follow a year of short steps better than its lags would.
    year = [round(np.ptp(timeline.calendar.numbers(np.array([0, PERIODS["year"]]))))] if dated else []
    seasons += filter(None, [own_season(stretches, [*seasons, *(steps for steps in year if steps > 1)])])
    # A cycle needs several rows in each turn, and to have come round again for the most part.
    cycles = [name for name, period in PERIODS.items() if dated and 2 * step <= period <= span / 1.5]
    inputs = [[fit_input(column, rows, "z-score", robust=True) for column in own] for own in (past, known)]
    return Forecast(
        steps=steps,
        lags=int(np.clip(min(len(rows) // _ROWS_PER_LAG, length // 3), 2, _MOST_LAGS)),
        seasons=tuple(sorted(seasons)),
        cycles=tuple(name for name in cycles if name != "week" or step <= DAY),
        past=tuple(inputs[0]),
        known=tuple(inputs[1]),
        switches=tuple(c.name for c, item in zip(known, inputs[1], strict=True) if _is_switch(item, c, rows)),
        targets=tuple(Autoregression(target=fit_quantity(c, rows, "z-score", robust=False)) for c in targets),
    )


def learn(history: History, rows: np.ndarray, choose: bool, stop: Event) -> Learnt:
    """The history's plan with weights from `rows`, oldest first. It may `choose` its terms on them too."""
    blocks = np.full(len(history.times), BLOCKS)
    blocks[rows] = np.arange(len(rows)) * BLOCKS // len(rows)
    targets, weights = [], []
    for own in history.plan.targets:
        measured = rows[~np.isnan(history.columns[own.target.spec.name].values[rows])]
        if choose:
            own = _Trial(history, subsample(measured, _MOST_ROWS), blocks, stop).chosen(own)
        most = min(_MOST_ROWS, _MOST_PAIRS // history.plan.steps)
        weights.append(_Trial(history, subsample(measured, most), blocks, stop).weights(own))
        targets.append(replace(own, weights=weights[-1][:, BLOCKS].copy()))
    return Learnt(replace(history.plan, targets=tuple(targets)), blocks, weights)


@dataclass(frozen=True)
class _Trial:
    """Ridge regressions of one target's measured rows."""

    history: History
    rows: np.ndarray
    blocks: np.ndarray
    stop: Event

    def chosen(self, own: Autoregression) -> Autoregression:
        """The autoregression with the scale, the prior and the terms that forecast later rows best."""
        own = replace(own, naive_season=self._naive_season(own), reverts=self._reverts(own))
        steps = np.unique(np.linspace(1, self.history.plan.steps, _PROBED_STEPS).round().astype(int))
        lowest = np.inf
        for scaled in self._scalings(own):
            terms = [self._terms(scaled, step) for step in steps]
            tried = replace(scaled, prior=self._prior(scaled, terms))
            problems = [self._problem(tried, own_terms) for own_terms in terms]
            if (error := _error(problems, terms[0].kept(()))) < lowest or lowest == np.inf:
                lowest, best = error, (tried, problems, terms[0])
        own, problems, example = best
        unused: tuple[str, ...] = ()
        for family in [name for name in reversed(example.families) if name != "last"][-_MOST_TRIED_FAMILIES:]:
            if (error := _error(problems, example.kept((*unused, family)))) < _CLEARLY_LESS * lowest:
                lowest, unused = error, (*unused, family)
        return replace(own, unused=unused)

    def weights(self, own: Autoregression) -> np.ndarray:
        """The weights, (steps, blocks + 1, 1 + terms), under the penalty that suits neighbouring steps."""
        problems = []
        for step in range(1, self.history.plan.steps + 1):
            terms = self._terms(own, step)
            problems.append(self._problem(own, terms))
        kept = terms.kept(own.unused)
        errors = np.array([problem.forward_errors(kept) for problem in problems])
        best = [errors[max(0, at - 1) : at + 2].sum(axis=0).argmin() for at in range(len(problems))]
        return np.array(
            [ridge.weights(kept, PENALTIES[at]) for ridge, at in zip(problems, best, strict=True)]
        )

    def _terms(self, own: Autoregression, step: int) -> Terms:
        check_stop(self.stop)
        return self.history.terms(own, self.rows, np.full(len(self.rows), step))

    def _measured(self, own: Autoregression) -> np.ndarray:
        return self.history.columns[own.target.spec.name].values[self.rows]

    def _problem(self, own: Autoregression, terms: Terms) -> BlockedRidge:
        wanted = (self._measured(own) - terms.level) / terms.scale - terms.priors[own.prior]
        usable = ~np.isnan(wanted)
        whole = usable & ~terms.short
        usable = whole if 2 * whole.sum() >= usable.sum() else usable
        sizes = terms.scale[usable] / own.target.spread
        return BlockedRidge.of(terms.matrix[usable], wanted[usable], self.blocks[self.rows[usable]], sizes)

    def _prior(self, own: Autoregression, terms: list[Terms]) -> Prior:
        """The naive forecast whose errors vary least. A steady drift is left to the constant."""

        def variance(prior: Prior) -> float:
            errors = (self._measured(own) - t.level - t.scale * t.priors[prior] for t in terms)
            return sum(float(np.var(found)) for e in errors if len(found := e[~np.isnan(e)]))

        return min(terms[0].priors, key=variance)

    def _naive_season(self, own: Autoregression) -> int:
        history, places = self.history, self.history.grid.places[self.rows]
        steps = history.plan.rolling_steps(history.grid.numbers[self.rows])

        def error(season: int) -> float:
            naive = history.seasonal(own.target.spec.name, places, steps, season)
            return float(np.nansum((naive - self._measured(own)) ** 2))

        return min(history.plan.seasons, key=error, default=0)

    def _reverts(self, own: Autoregression) -> bool:
        """Whether the levels of the newest third of the rows were nearly all seen before."""
        history, places = self.history, self.history.grid.places[self.rows]
        levels = history.mean(own.target.spec.name, places, history.plan.short_span)
        earlier, later = np.split(levels, [2 * len(levels) // 3])
        return bool(np.mean((later >= earlier.min()) & (later <= earlier.max())) >= 0.9)

    def _scalings(self, own: Autoregression) -> list[Autoregression]:
        history, found = self.history, {}
        places, series = history.grid.places[self.rows], history.grid.series[self.rows]
        scalings: list[ScaleBasis] = ["level", "spread"] if own.target.low >= 0 else ["spread"]
        for scaling in scalings:
            scales = history.scale(replace(own, scaling=scaling), places)
            usual = np.array([np.median(scales[series == number]) for number in np.unique(series)])
            if len(usual := usual[usual > 1e-6 * own.target.spread]):
                # A standstill must not make the next start look endless.
                found[scaling] = replace(own, scaling=scaling, least_scale=float(usual.min()) / 3)
        differ = "spread" in found and usual.max() > _ALIKE_SPREADS * usual.min()
        return [own] * (not differ) + list(found.values())


def _error(problems: list[BlockedRidge], kept: np.ndarray) -> float:
    return sum(float(problem.forward_errors(kept).min()) for problem in problems)


def _series_ends(grid: TimeGrid, rows: np.ndarray) -> list[tuple[int, int]]:
    """The first and the last place of each series among these rows."""
    places = np.sort(grid.places[rows])
    runs = np.split(places, np.flatnonzero(np.diff(grid.firsts[places])) + 1)
    return [(run[0], run[-1]) for run in runs]


def _is_switch(item: Input, column: Column, rows: np.ndarray) -> bool:
    if isinstance(item, Category):
        return len(item.levels) <= _MOST_SWITCH_VALUES
    return len(np.unique(column.values[rows][~column.gaps[rows]])) <= _MOST_SWITCH_VALUES
