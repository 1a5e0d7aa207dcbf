"""The numbers that a forecast is made from, for any pairs of a row and a step.

A pair's origin lies `step` places before its row. Only the calendar and the known inputs are read after it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psobp_desktop.core.calendar import WEEK
from psobp_desktop.core.numerals import LARGEST_VALUE
from psobp_desktop.core.table import Column, taken
from psobp_desktop.core.times import DAY
from psobp_desktop.features.encoding import Category, Input
from psobp_desktop.features.forecast.grid import TimeGrid, trailing_mean
from psobp_desktop.features.forecast.plan import CYCLES, LIKE_CYCLES, Autoregression, Cycle, Forecast, Prior
from psobp_desktop.features.forecast.seasons import YEAR
from psobp_desktop.features.time_order.timeline import Timeline

PERIODS: dict[Cycle, float] = {"day": DAY, "week": WEEK, "year": YEAR}

_HARMONICS = {"day": 4, "week": 3, "year": 2}
_MOST_LEVELS = 12  # of a category, that get a term
_LATELY = 6  # steps
_FADING = 0.85  # the weight of a like cycle, against the next newer one
_MONDAY = 4 * DAY  # the first of 1970


@dataclass(frozen=True)
class Terms:
    """One target's terms for some pairs. Each array is (pairs,)."""

    level: np.ndarray  # in the target's units, as is the scale; NaN where there is no history
    scale: np.ndarray
    families: dict[str, list[np.ndarray]]  # departures from the level, in scales, and other numbers near 1
    named: dict[str, dict[str, np.ndarray]]  # by family, the few of them that the members read too
    priors: dict[Prior, np.ndarray]
    short: np.ndarray  # a mask of the pairs with too little history

    @property
    def matrix(self) -> np.ndarray:
        """(pairs, terms), with 0 for what is not known."""
        matrix = np.array([term for family in self.families.values() for term in family]).T
        return np.where(np.isfinite(matrix), matrix, 0.0)

    def kept(self, unused: tuple[str, ...]) -> np.ndarray:
        """A mask of the terms outside these families."""
        return np.array([name not in unused for name, family in self.families.items() for _term in family])


class History:
    """A table's columns on the grid of a forecast."""

    def __init__(
        self, plan: Forecast, timeline: Timeline, columns: Sequence[Column], skipped: np.ndarray
    ) -> None:
        """`columns` are those of the plan's `sources`. The values of `skipped` rows are no row's history."""
        self.plan, self.grid = plan, TimeGrid.of(timeline, plan.reach)
        self.columns = {spec.name: column for spec, column in zip(plan.sources, columns, strict=True)}
        self.times = np.full(timeline.count, np.nan)
        self.times[timeline.rows] = timeline.times
        self._means: dict[tuple[str, int, int], np.ndarray] = {}
        self.values = {}  # each column's codes at every place
        for item in (*(own.target for own in plan.targets), *plan.past, *plan.known):
            codes = item.codes(self.columns[item.spec.name].values)
            usable = ~skipped & (np.abs(codes) <= LARGEST_VALUE)
            self.values[item.spec.name] = self.grid.spread_out(np.where(usable, codes, np.nan))

    @cached_property
    def newest(self) -> dict[str, np.ndarray]:
        """For each column and place, the place of its newest value."""
        most = self.plan.long_span
        return {name: self.grid.newest(~np.isnan(values), most) for name, values in self.values.items()}

    def latest(self, name: str, places: np.ndarray) -> np.ndarray:
        """A column's newest value at each place."""
        return self.values[name][self.newest[name][places]]

    def cells(self, name: str, places: np.ndarray) -> np.ndarray:
        """A column's own values at some places, with a gap for an empty one."""
        return taken(self.columns[name].values, self.grid.rows[places])

    def is_short(self, own: Autoregression, places: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """A mask of the pairs whose series began too shortly before their origin for the terms that count."""
        seasons = (season for season in self.plan.seasons if f"season {season}" not in own.unused)
        origins = places - steps
        age = origins + 1 - self.grid.firsts[origins] - self.plan.reach
        return age < max([min(self.plan.lags, 3), *seasons])

    def mean(self, name: str, places: np.ndarray, span: int, power: int = 1) -> np.ndarray:
        """The mean of a power of a column's values over the `span` that ends at each place."""
        if (key := (name, span, power)) not in self._means:
            values = self.values[name]
            # Sums of squares about a value of the series keep their digits.
            centre = 0 if power == 1 else self._centre(name)
            self._means[key] = trailing_mean((values - centre) ** power, np.arange(len(values)), span)
        return self._means[key][places]

    def spread(self, name: str, places: np.ndarray, span: int) -> np.ndarray:
        """The standard deviation of a column over the `span` that ends at each place."""
        offset = self.mean(name, places, span) - self._centre(name)
        return np.sqrt(np.maximum(self.mean(name, places, span, 2) - offset**2, 0))

    def seasonal(self, name: str, places: np.ndarray, steps: np.ndarray, season: int) -> np.ndarray:
        """The seasonal naive forecast: the newest value at the same point of the season, else the last."""
        found = _first_present(self.values[name][_cycles_back(places, steps, season, CYCLES)])
        return np.where(np.isnan(found), self.latest(name, places - steps), found)

    def known_places(self, name: str, places: np.ndarray) -> np.ndarray:
        """Where a known input is read for each place: there or, for a gap, a season or a step before."""
        found = self.newest[name][places]
        for season in self.plan.seasons:
            earlier = _cycles_back(places, np.zeros_like(places), season, CYCLES)
            present = ~np.isnan(self.values[name][earlier])
            found = np.where(
                present.any(axis=0), earlier[present.argmax(axis=0), np.arange(len(places))], found
            )
        return found

    def lead_ups(self, name: str, places: np.ndarray, steps: np.ndarray) -> dict[str, np.ndarray]:
        """A known number's means since the origin and over the last few steps, since effects build up."""
        counts: dict[str, int | np.ndarray] = {"since origin": steps, "lately": _LATELY}
        return {label: trailing_mean(self.values[name], places, count) for label, count in counts.items()}

    def terms(self, own: Autoregression, rows: np.ndarray, steps: np.ndarray) -> Terms:
        plan, name, places = self.plan, own.target.spec.name, self.grid.places[rows]
        origins = places - steps
        last = self.latest(name, origins)
        level = self.mean(name, origins, plan.short_span)
        level = np.where(np.isnan(level), last, level)
        scale = self.scale(own, origins)
        families: dict[str, list[np.ndarray]] = defaultdict(list)
        named: dict[str, dict[str, np.ndarray]] = defaultdict(dict)

        def add(family: str, values: np.ndarray, label: str = "") -> np.ndarray:
            families[family].append(values)
            if label:
                named[family][label] = values
            return values

        def departure(values: np.ndarray) -> np.ndarray:
            return (values - level) / scale

        priors: dict[Prior, np.ndarray] = {
            "level": np.zeros(len(rows)),
            "last": add("last", departure(last), "last"),
        }
        for lag in range(1, plan.lags):
            earlier = departure(self.latest(name, origins - lag))
            add("last" if lag < 3 else "lags", priors["last"] - earlier, "change" * (lag == 1))
        for span, label in ((plan.long_span, "long mean"), (4 * plan.long_span, "")):
            add("means", departure(self.mean(name, origins, span)), label)
        if own.reverts:
            add("level", faded_z_scores(level, own))
        ahead = behind = np.full((CYCLES, len(rows)), np.nan)
        for season in plan.seasons:
            family, earlier = f"season {season}", _cycles_back(origins, np.ones_like(steps), season, CYCLES)
            # Where the history is too short for a season, the next shorter one stands in.
            ahead = _or_else(self.values[name][_cycles_back(places, steps, season, CYCLES)], ahead)
            behind = _or_else(self.values[name][earlier], behind)
            add(family, departure(_first_present(ahead)), f"{season} before")
            add(family, departure(_mean(ahead)), f"usual in {season}")
            add(family, (last - _first_present(behind)) / scale)
            add(family, (last - _mean(behind)) / scale, f"excess in {season}")
            # How the level stood when those values were measured tells growth from season.
            then = self.mean(name, earlier, plan.short_span)
            add(family, departure(_first_present(then)))
            add(family, departure(_mean(then)), f"level in {season}")
            if season == own.naive_season:
                priors["season"] = departure(self.seasonal(name, places, steps, season))
        if plan.switches and plan.seasons:
            add("like", departure(self._like(name, places, steps)), "like")
            add("like", (last - self._like(name, origins, np.ones_like(steps))) / scale, "excess over like")
        for cycle in plan.cycles:
            turns = 2 * np.pi * phase(self.times[rows], cycle)
            for harmonic in range(1, _HARMONICS[cycle] + 1):
                families[cycle] += [np.sin(harmonic * turns), np.cos(harmonic * turns)]
        others = [other.target for other in plan.targets if other.target.spec.name != name]
        for item in (*others, *plan.past):
            families[f"input {item.spec.name}"] += self._past_terms(item, origins)
        for item in plan.known:
            families[f"input {item.spec.name}"] += self._known_terms(item, name, places, steps)
        priors = {kind: np.nan_to_num(values) for kind, values in priors.items()}
        return Terms(level, scale, dict(families), dict(named), priors, self.is_short(own, places, steps))

    def scale(self, own: Autoregression, origins: np.ndarray) -> np.ndarray:
        name, span = own.target.spec.name, self.plan.long_span
        if own.scaling == "none":
            return np.full(len(origins), own.target.spread)
        found = self.mean(name, origins, span) if own.scaling == "level" else self.spread(name, origins, span)
        return np.fmax(found, own.least_scale)

    def _centre(self, name: str) -> float:
        return next(own.target.centre for own in self.plan.targets if own.target.spec.name == name)

    def _like(self, name: str, places: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The fading mean at the same point of those earlier cycles that had the same switches."""
        earlier = _cycles_back(places, steps, self.plan.seasons[0], LIKE_CYCLES)
        values = self.values[name][earlier]
        alike = ~np.isnan(values)
        for switch in self.plan.switches:
            alike &= self.values[switch][earlier] == self.values[switch][self.known_places(switch, places)]
        # Where no cycle is alike, the others count.
        weights = np.where(alike, _FADING ** np.cumsum(alike, axis=0), 1e-9 * ~np.isnan(values))
        total = weights.sum(axis=0)
        return (weights * np.nan_to_num(values)).sum(axis=0) / np.where(total > 0, total, np.nan)

    def _past_terms(self, item: Input, origins: np.ndarray) -> list[np.ndarray]:
        name = item.spec.name
        now = _encoded(item, self.latest(name, origins))
        if isinstance(item, Category):
            return now
        before = [self.latest(name, origins - lag) for lag in (1, 3)]
        before.append(self.mean(name, origins, self.plan.short_span))
        return [*now, *(now[0] - _encoded(item, values)[0] for values in before)]

    def _known_terms(
        self, item: Input, target: str, places: np.ndarray, steps: np.ndarray
    ) -> list[np.ndarray]:
        """Its value at the forecast's time and just before, and wherever the target's own terms were read."""
        name, plan, origins = item.spec.name, self.plan, places - steps
        read = (places, places - 1, self.newest[target][origins])
        now, *others = (_encoded(item, self.values[name][self.known_places(name, at)]) for at in read)
        terms = [*now, *(term for own in others for term in own)]
        for season in plan.seasons:
            ahead = _cycles_back(places, steps, season, CYCLES)
            behind = _cycles_back(origins, np.ones_like(steps), season, CYCLES)
            for earlier in (ahead, behind):
                codes = np.where(np.isnan(self.values[target][earlier]), np.nan, self.values[name][earlier])
                for own, values in zip(now, _encoded(item, codes), strict=True):
                    terms += [own - _first_present(values), own - _mean(values)]
        if not isinstance(item, Category):
            means = self.mean(name, origins, plan.short_span), *self.lead_ups(name, places, steps).values()
            terms += [now[0] - _encoded(item, values)[0] for values in means]
        return terms


def phase(times: np.ndarray, cycle: Cycle) -> np.ndarray:
    """How far through the day, the week from Monday or the year each moment is, from 0 to 1."""
    return (times - _MONDAY * (cycle == "week")) / PERIODS[cycle] % 1


def faded_z_scores(values: np.ndarray, own: Autoregression) -> np.ndarray:
    """Values of the target, standardised. They fade to 0 beyond its range, where nothing is known."""
    target = own.target
    held = np.clip(values, target.low, target.high)
    return (held - target.centre) / target.spread * np.exp(-np.abs(values - held) / target.spread)


def _cycles_back(places: np.ndarray, steps: np.ndarray, season: int, count: int) -> np.ndarray:
    """(count, pairs): the places at the same point of the season `steps` or more back, newest first."""
    return places - season * (-(-steps // season) + np.arange(count)[:, None])


def _or_else(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values).all(axis=0), others, values)


def _first_present(values: np.ndarray) -> np.ndarray:
    return values[np.isnan(values).argmin(axis=0), np.arange(values.shape[1])]


def _mean(values: np.ndarray) -> np.ndarray:
    counts = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)


def _encoded(item: Input, codes: np.ndarray) -> list[np.ndarray]:
    if isinstance(item, Category):
        return [
            np.where(codes >= 0, codes == level, np.nan) for level in range(min(item.width, _MOST_LEVELS))
        ]
    return [(codes - item.centre) / (item.spread or np.inf)]
