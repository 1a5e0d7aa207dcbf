"""Kalman filters (1960) for a regression whose weights drift, several side by side, and their tuning.

A result is the regressors times the weights, plus noise. Each weight is an Ornstein-Uhlenbeck process: it
strays from 0 with a variance, and forgets in a lifetime. All variances are multiples of the noise's.
"""

from dataclasses import dataclass
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.engine.swarms.pso import TvacSwarm
from psobp_desktop.engine.swarms.settings import SwarmSettings

# The regressors are 1, 1, the network's output twice, and then the inputs' principal components.
OFFSET, BIAS, GAIN, SLOW_GAIN, COMPONENTS = range(5)

RECENT = 0.05  # the newest result's weight in a running mean of squared errors
WILD = 4.0  # standard deviations
LONGEST_LIFE = 1e4  # in intervals between results; with more, 32 bits could not tell a decay from none

_SWARM = SwarmSettings(population=24, iterations=25, speed_limit=0.3)
_FREEDOM = 5  # of the Student's t that errors are taken to follow
_PRIOR = 2.0  # the log likelihood that a setting must earn to go to the end of its range
_WARM_UP = 3  # results
_TINY = 1e-12
# Filters that only smooth the results, from an average of some 40 of them to holding the last one. These are
# the variances by which their level moves between two results.
_LEVEL_DRIFTS = (0.002, 0.02, 0.3, 30.0)


@dataclass(frozen=True)
class Bank:
    """Filters side by side. `trusts` is (filters,); the others are (filters, regressors)."""

    trusts: np.ndarray  # 1 for a filter that corrects the network's output; 0 for one that does without it
    variances: np.ndarray
    lifetimes: np.ndarray

    def prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights' means and covariances before any result."""
        return np.zeros(self.variances.shape), self.variances[:, :, None] * np.eye(self.variances.shape[1])

    def aged(self, means: np.ndarray, covariances: np.ndarray, age: float) -> tuple[np.ndarray, np.ndarray]:
        """The means and covariances after this long without a result."""
        kept = np.exp(-age / self.lifetimes)
        covariances = covariances * kept[:, :, None] * kept[:, None, :]
        np.einsum("fii->fi", covariances)[:] += self.variances * (1 - kept**2)
        return means * kept, covariances

    def seen_from(self, regressors: np.ndarray, ages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the weights are multiplied by in rows that lie `ages` before or after the weights' own time.

        It is (filters, rows, regressors), with the variance that those weights leave open, (filters, rows).
        """
        loadings = regressors * np.exp(-ages[:, None] / self.lifetimes[:, None, :])
        return loadings, 1 + np.vecdot(regressors**2 - loadings**2, self.variances[:, None, :])


def updated(
    means: np.ndarray,
    covariances: np.ndarray,
    loadings: np.ndarray,
    wanted: np.ndarray,
    noise: np.ndarray | float = 1.0,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The means and covariances after one result, and each filter's error before it with its variance."""
    along = (covariances @ loadings[..., None])[..., 0]
    variances, errors = np.vecdot(along, loadings) + noise, wanted - np.vecdot(means, loadings)
    gains = along / variances[:, None]
    return (
        means + gains * errors[:, None],
        covariances - gains[:, :, None] * along[:, None, :],
        errors,
        variances,
    )


def with_recent(mean: np.ndarray, square: np.ndarray, weight: float = RECENT) -> np.ndarray:
    """A running mean of squared errors with one more, which counts as no more than a wild one."""
    return np.maximum(mean + weight * (np.minimum(square, WILD**2 * mean) - mean), _TINY)


@dataclass(frozen=True)
class Results:
    """Results in the order of their times, with the regressors that the network had not been fitted to."""

    times: np.ndarray
    regressors: np.ndarray  # (results, regressors)
    values: np.ndarray

    @property
    def interval(self) -> float:
        """The usual time from one result to the next."""
        intervals = np.diff(np.unique(self.times))
        return float(np.median(intervals)) if len(intervals) else 1.0

    def errors(self, bank: Bank, stop: Event | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each filter's error on each result, its variance, and the noise's. Each is (results, filters)."""
        check_stop(stop)
        wanted = self.values[:, None] - self.regressors[:, GAIN, None] * bank.trusts
        errors, variances, noises = np.empty((3, *wanted.shape))
        means, covariances = bank.prior()
        noise = np.maximum(np.var(np.diff(wanted, axis=0), axis=0) / 4, _TINY)
        for at, age in enumerate(np.diff(self.times, prepend=self.times[0])):
            means, covariances, errors[at], variances[at] = updated(
                *bank.aged(means, covariances, age), self.regressors[at], wanted[at]
            )
            noises[at] = noise
            noise = with_recent(noise, errors[at] ** 2 / variances[at], max(RECENT, 1 / (at + 2)))
        settled = slice(min(_WARM_UP, len(errors) // 2), None)
        return errors[settled], variances[settled], noises[settled]

    def typical_squares(self, bank: Bank) -> tuple[np.ndarray, np.ndarray]:
        """Each filter's variance of the noise, and its mean squared error."""
        errors, variances, _noises = self.errors(bank)
        return (errors**2 / variances).mean(axis=0) + _TINY, (errors**2).mean(axis=0) + _TINY


def tune_bank(results: Results, rng: np.random.Generator, stop: Event | None = None) -> Bank:
    """A filter with the network and one without, each the likeliest that a swarm finds; then levels."""
    swarms = [TvacSwarm(np.ones(8), _SWARM, rng) for _ in range(2)]
    for _ in range(_SWARM.iterations):
        positions = np.concatenate([swarm.ask() for swarm in swarms])
        errors, variances, noises = results.errors(_bank_at(positions, results), stop)
        scales = variances * noises * (_FREEDOM - 2)
        losses = (np.log(scales) + (_FREEDOM + 1) * np.log1p(errors**2 / scales)).sum(axis=0) / 2
        for swarm, own in zip(swarms, np.split(losses + _PRIOR * (positions**2).sum(axis=1), 2), strict=True):
            swarm.tell(own)
    tuned = _bank_at(np.concatenate([swarm.leaders(1) for swarm in swarms]), results)
    levels = np.zeros((len(_LEVEL_DRIFTS), results.regressors.shape[1]))
    levels[:, BIAS] = np.array(_LEVEL_DRIFTS) * LONGEST_LIFE / 2
    return Bank(
        np.append(tuned.trusts, np.zeros(len(levels))),
        np.vstack([tuned.variances, levels]),
        np.vstack([tuned.lifetimes, np.full(levels.shape, LONGEST_LIFE * results.interval)]),
    )


def _bank_at(positions: np.ndarray, results: Results) -> Bank:
    """The filters at positions from -1 to 1, of which the first half have the network.

    A position holds five log variances and three log lifetimes. The components share theirs. The bias and
    the slow gain all but never forget, so that a lasting change is kept.
    """
    longest = np.log(min(10 * max(len(results.times), 10), LONGEST_LIFE))
    low = np.array([-4, -2, -6, -6, -6, *np.log([0.5, 4, 4])])
    high = np.array([7, 10, 7, 7, 8, np.log(100), longest, longest])
    settings = np.exp(low + (positions + 1) / 2 * (high - low))
    kinds = np.minimum(np.arange(results.regressors.shape[1]), COMPONENTS)
    trusts = np.repeat([1.0, 0.0], len(positions) // 2)
    variances = settings[:, kinds]
    variances[:, [GAIN, SLOW_GAIN]] *= trusts[:, None]
    lifetimes = np.insert(settings[:, 5:], [1, 2], LONGEST_LIFE, axis=1)[:, kinds]
    return Bank(trusts, variances, lifetimes * results.interval)
