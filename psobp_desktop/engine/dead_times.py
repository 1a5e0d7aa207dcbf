"""Each input's dead time and lag, found by cooperating particle swarms. All times are in steps.

A path is one input, delayed and passed through a first-order lag. Paths are scored by the evidence (MacKay
1992) for a ridge regression of the results on them. Its errors are taken to wander, as a plant's do: else any
slow input would seem to explain the drift. One small swarm moves one path while the others stand still (van
den Bergh and Engelbrecht 2004).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import product
from threading import Event
from typing import NamedTuple

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.engine.filters import (
    carried_shares,
    delayed_places,
    first_order_lag,
    recursion,
    stretch_firsts,
)
from psobp_desktop.engine.swarms.pso import TvacSwarm
from psobp_desktop.engine.swarms.settings import SwarmSettings

_SWARM = SwarmSettings(population=24, iterations=10, speed_limit=0.4, boundary="clip")
_LAGS_PER_DOUBLING = 4
_SHORTEST_LAG = 0.5
_PASSES = 3
_MOST_PATHS = 4  # of one input
_RESULTS_PER_PATH = 10
_CURVATURE = 0.2  # the prior size of a path's square beside the path, so that a curved effect is found too
_LARGE_ERROR = 2.5  # standard deviations
_PENALTIES = np.logspace(-4, 3, 15)
# Errors are ARMA(1, 1) from result to result: a level that wanders, under noise. These are (AR, MA) pairs.
_NOISES = [(0.0, 0.0), *((ar, ar * ma) for ar, ma in product((0.5, 0.8, 0.95, 0.995), (0, 0.3, 0.6, 0.85)))]


class InputPath(NamedTuple):
    """One way by which an input reaches the target."""

    source: int
    dead_time: float = 0.0
    lag: float = 0.0


Gains = Callable[[list[InputPath]], np.ndarray]  # what each of some paths would add to the log evidence


@dataclass(frozen=True)
class SampledReadings:
    """Readings at rising times, and the results that were sampled among them."""

    times: np.ndarray
    breaks: np.ndarray  # a mask of the readings that the ones before them are no history of
    readings: Sequence[np.ndarray]  # for each input (readings,), without gaps
    sampled: np.ndarray  # (results,): the place of each among the readings, rising
    results: np.ndarray


def find_paths(
    log: SampledReadings,
    longest: int,
    given: Mapping[int, InputPath],
    rng: np.random.Generator,
    stop: Event | None = None,
) -> list[InputPath]:
    """A path for each input, in their order, and then the further ones that the results clearly call for.

    No dead time or lag is over `longest`. An input in `given` has just that path.
    """
    search = _Search(log, longest, rng, stop)
    free = [source for source in range(len(log.readings)) if source not in given]
    search.start([given.get(source, InputPath(source)) for source in range(len(log.readings))], free)
    for _ in range(_PASSES):
        if not search.improve(free):
            break
    for _ in range(_MOST_PATHS - 1):
        if not search.extend(free):
            break
        search.improve([place for place, path in enumerate(search.paths) if path.source in free])
        search.prune(len(log.readings))
    return search.paths


class _Search:
    def __init__(
        self, log: SampledReadings, longest: int, rng: np.random.Generator, stop: Event | None
    ) -> None:
        self._log, self._longest, self._rng, self._stop = log, longest, rng, stop
        self._scales = [(float(values.mean()), float(values.std()) or 1.0) for values in log.readings]
        intervals, firsts = np.diff(log.times, prepend=-np.inf), stretch_firsts(log.breaks)
        intervals[log.breaks] = np.inf
        self._carried = lru_cache(maxsize=64)(partial(carried_shares, intervals))
        self._places = lru_cache(maxsize=2000)(
            partial(delayed_places, log.times, firsts, log.sampled, step=1)
        )
        self._lagged = lru_cache(maxsize=64)(self._lagged_anew)
        # Schwarz's (1978) price of two parameters, in the log of the evidence.
        self._price = float(np.log(len(log.results)))
        # Lags lie on a ladder, so that few have to be computed.
        rungs = np.arange(int(_LAGS_PER_DOUBLING * np.log2(longest / _SHORTEST_LAG)) + 1)
        self._lags = [0.0, *(_SHORTEST_LAG * 2 ** (rungs / _LAGS_PER_DOUBLING)).tolist()]
        self.paths: list[InputPath] = []
        self._columns = np.zeros((0, 2, len(log.results)))  # their whitened terms

    def start(self, paths: list[InputPath], free: list[int]) -> None:
        """Begin with the one lag that suits all free inputs: those that move together hide each other."""
        lags = [0.0, *self._lags[2 * _LAGS_PER_DOUBLING + 1 :: _LAGS_PER_DOUBLING * 3 // 2]]
        starts = [[path._replace(lag=lag) if path.source in free else path for path in paths] for lag in lags]
        evidences = [
            self._adopt(start) - self._price * bool(lag) for start, lag in zip(starts, lags, strict=True)
        ]
        self._adopt(starts[int(np.argmax(evidences))])

    def improve(self, places: list[int]) -> bool:
        """Move each of these paths to its best. One that gains little by its dynamics loses them."""
        before = list(self.paths)
        for place in places:
            path = self.paths[place]
            gains = self._gains_beside(np.arange(len(self.paths)) != place)
            best, gain = self._best(path, gains)
            plain = InputPath(path.source)
            own = (other for at, other in enumerate(self.paths) if at != place)
            if plain not in own and gain < gains([plain])[0] + self._price:
                best = plain
            self.paths[place], self._columns[place] = best, self._whitened(self._terms([best]))[0]
        self._adopt(self.paths)
        return self.paths != before

    def extend(self, sources: list[int]) -> bool:
        """Give each of these inputs one more path, if it is worth its three parameters."""
        count = len(self.paths)
        for source in sources:
            if len(self.paths) * _RESULTS_PER_PATH >= len(self._log.results):
                break
            best, gain = self._best(InputPath(source), self._gains_beside(slice(None)))
            if gain > 1.5 * self._price and best not in self.paths:
                self.paths.append(best)
                self._columns = np.concatenate([self._columns, self._whitened(self._terms([best]))])
        return len(self.paths) > count

    def prune(self, sources: int) -> None:
        """Drop each further path that has lost its worth since the others moved."""
        for place in reversed(range(sources, len(self.paths))):
            others = np.arange(len(self.paths)) != place
            if self._gains_beside(others)([self.paths[place]])[0] < 1.5 * self._price:
                del self.paths[place]
                self._columns = self._columns[others]

    def _best(self, present: InputPath, gains: Gains) -> tuple[InputPath, float]:
        """The best path that a swarm finds for an input, after a climb from it, and its gain."""
        check_stop(self._stop)
        swarm, tried = TvacSwarm(np.ones(2), _SWARM, self._rng), dict[InputPath, float]()

        def scores(paths: list[InputPath]) -> np.ndarray:
            if new := [path for path in dict.fromkeys(paths) if path not in tried]:
                tried.update(zip(new, gains(new).tolist(), strict=True))
            return np.array([tried[path] for path in paths])

        scores([present])
        for _ in range(_SWARM.iterations):
            shares = (swarm.ask() + 1) / 2
            # Short dead times get the more room.
            dead_times, rungs = self._longest * shares[:, 0] ** 3, (len(self._lags) - 1) * shares[:, 1]
            pairs = zip(dead_times.tolist(), rungs.tolist(), strict=True)
            swarm.tell(
                -scores([InputPath(present.source, round(dead), self._lags[round(at)]) for dead, at in pairs])
            )
        best = None
        while best != (best := max(tried, key=tried.__getitem__)):
            scores(self._neighbours(best))
        return best, tried[best]

    def _neighbours(self, path: InputPath) -> list[InputPath]:
        rung = self._lags.index(path.lag)
        dead_times = [path.dead_time + step for step in range(-2, 3)]
        return [
            InputPath(path.source, dead_time, lag)
            for dead_time, lag in product(dead_times, self._lags[max(rung - 2, 0) : rung + 3])
            if 0 <= dead_time <= self._longest
        ]

    def _lagged_anew(self, source: int, lag: float) -> np.ndarray:
        centre, spread = self._scales[source]
        return (first_order_lag(self._log.readings[source], self._carried(lag)) - centre) / spread

    def _terms(self, paths: list[InputPath]) -> np.ndarray:
        """Each path's values when the samples were taken, and their squares, (paths, 2, results)."""
        values = np.array([self._lagged(source, lag)[self._places(dead)] for source, dead, lag in paths])
        values -= values.mean(axis=1, keepdims=True)
        values /= values.std(axis=1, keepdims=True) + 1e-3
        values = values.clip(-5, 5)
        return np.stack([values, _CURVATURE * (values**2 - 1)], axis=1)

    def _whitened(self, series: np.ndarray) -> np.ndarray:
        (ar, ma), count = self._noise, series.shape[-1]
        changes = series.copy()
        changes[..., 1:] -= ar * series[..., :-1]
        white = recursion(np.full(count, ma), changes.reshape(-1, count)).reshape(series.shape)
        white[..., 0] *= np.sqrt(1 - ar**2)
        return white * self._weights

    def _adopt(self, paths: list[InputPath]) -> float:
        """Take these paths, with the noise and the penalty that suit them best; give the log evidence."""
        terms, results = self._terms(paths), self._log.results - self._log.results.mean()
        found, self._weights = [], np.ones(len(results))
        for self._noise in _NOISES:
            check_stop(self._stop)
            x, y = self._whitened(terms).reshape(-1, len(results)), self._whitened(results)
            sizes, axes = np.linalg.eigh(x @ x.T)
            shrunk = sizes.clip(0) + _PENALTIES[:, None]
            left = np.maximum(y @ y - ((axes.T @ (x @ y)) ** 2 / shrunk).sum(axis=1), 1e-12 * (y @ y))
            evidence = -0.5 * (len(y) * np.log(left) + np.log(shrunk / _PENALTIES[:, None]).sum(axis=1))
            found.append((evidence.max(), self._noise, _PENALTIES[evidence.argmax()]))
        best, self._noise, self._penalty = max(found)
        self.paths, self._columns, self._wanted = list(paths), self._whitened(terms), self._whitened(results)
        self._discount_wild_results()
        return float(best)

    def _discount_wild_results(self) -> None:
        """Weigh the results so that no error counts as more than a large one."""
        x, y = self._columns.reshape(-1, len(self._wanted)), self._wanted
        sizes = np.abs(y - np.linalg.solve(x @ x.T + self._penalty * np.eye(len(x)), x @ y) @ x)
        if large := _LARGE_ERROR * np.quantile(sizes, 0.68):
            self._weights = large / np.maximum(sizes, large)
            self._columns, self._wanted = self._columns * self._weights, y * self._weights

    def _gains_beside(self, kept: np.ndarray | slice) -> Gains:
        """The gains of paths that would join the kept ones."""
        y, penalty = self._wanted, self._penalty
        x = self._columns[kept].reshape(-1, len(y))
        basis = np.linalg.inv(np.linalg.cholesky(x @ x.T + penalty * np.eye(len(x)))) @ x
        residual = y - (basis @ y) @ basis
        floor = 1e-12 * (y @ y)
        left = max(y @ residual, floor)

        def gains(paths: list[InputPath]) -> np.ndarray:
            new = self._whitened(self._terms(paths))
            known = (new.reshape(-1, len(y)) @ basis.T).reshape(len(paths), 2, -1)
            products = new @ new.mT - known @ known.mT + penalty * np.eye(2)
            along = new @ residual
            explained = np.vecdot(along, np.linalg.solve(products, along[..., None])[..., 0])
            fit = len(y) * np.log(np.maximum(left - explained, floor) / left)
            # There are more slow paths than quick ones to agree by chance: their prior falls as 1 / time².
            chances = 2 * np.log1p([path.dead_time + path.lag for path in paths])
            return -0.5 * (fit + np.linalg.slogdet(products / penalty)[1]) - chances

        return gains
