"""Inputs with memory: each reaches the target after a dead time, and through a first-order lag.

Times are those of the time column: seconds, or a number column's own values. Without one, they are rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from psobp_desktop.engine.filters import carried_shares, delayed_places, first_order_lag, stretch_firsts

SETTLED_LAGS = 3  # after which a lag has forgotten 95% of its start
SHORTEST_BREAK = 5  # steps


class Dynamics(msgspec.Struct, frozen=True):
    """A first-order lag plus dead time. At a steady state, it passes its input on unchanged."""

    dead_time: float = 0.0
    lag: float = 0.0  # the time constant

    def __post_init__(self) -> None:
        if not (0 <= self.dead_time < np.inf and 0 <= self.lag < np.inf):
            raise ValueError("these are no lengths of time")

    @property
    def settling_time(self) -> float:
        return self.dead_time + SETTLED_LAGS * self.lag


class Trail(msgspec.Struct, frozen=True, eq=False):
    """What is remembered of one input."""

    reading: float  # its last one that was no gap
    read_at: float
    lagged: np.ndarray  # the lag's output at the newest of the memory's times, as far back as the dead time


class Memory(msgspec.Struct, frozen=True, eq=False):
    """What is remembered of a series' readings. Its size follows from the dead times alone."""

    since: float  # the first reading after the last break
    times: np.ndarray
    trails: tuple[Trail, ...]

    @classmethod
    def empty(cls, inputs: int) -> "Memory":
        return cls(-np.inf, np.array([-np.inf]), (Trail(np.nan, -np.inf, np.array([np.nan])),) * inputs)


@dataclass(frozen=True)
class Responses:
    """Some readings of a series as they act on the target."""

    values: list[np.ndarray]  # for each input (readings,)
    steady: np.ndarray  # a mask of those so soon after a break that a steady state stands in for history
    memory: Memory  # after them


def longest_pause(dynamics: Sequence[Dynamics], step: float) -> float:
    """The longest time for which a reading is held. After a longer one, a steady state is assumed."""
    return max([SHORTEST_BREAK * step, *(own.dead_time + own.lag for own in dynamics)])


def first_knowing(times: np.ndarray, sampled: np.ndarray, lab_delay: float) -> np.ndarray:
    """For each sample's time, the first of the rising `times` at which its result is known; never its own."""
    due = sampled + lab_delay
    on_time = np.searchsorted(times, due - 4 * np.spacing(np.abs(due)))
    return np.maximum(on_time, np.searchsorted(times, sampled, side="right"))


def respond(
    dynamics: Sequence[Dynamics],
    readings: Sequence[np.ndarray],
    times: np.ndarray,
    step: float,
    memory: Memory | None = None,
) -> Responses:
    """Each input's readings at rising times, of which there is at least one, through its dynamics.

    Rows may be uneven. A gap is bridged by the last reading, for up to `longest_pause`.
    """
    memory, pause = memory or Memory.empty(len(dynamics)), longest_pause(dynamics, step)
    old, every_time = len(memory.times), np.append(memory.times, times)
    intervals = np.diff(every_time[old - 1 :])
    firsts = stretch_firsts(np.append(np.zeros(old, dtype=bool), intervals > pause))
    intervals[intervals > pause] = np.inf
    new, values, trails = np.arange(old, len(every_time)), [], []
    for own, raw, trail in zip(dynamics, readings, memory.trails, strict=True):
        lagged, reading, read_at = _lagged(raw, times, intervals, own.lag, pause, trail)
        lagged = np.append(trail.lagged, lagged)
        places = delayed_places(every_time, firsts, new, own.dead_time, step)
        places -= len(every_time) - len(lagged)
        values.append(lagged[places])
        trails.append(Trail(reading, read_at, lagged[places[-1] :].copy()))
    since = np.where(firsts[new] < old, memory.since, every_time[firsts[new]])
    steady = times - since < max((own.settling_time for own in dynamics), default=0) - step / 2
    kept = max((len(trail.lagged) for trail in trails), default=1)
    return Responses(values, steady, Memory(float(since[-1]), every_time[-kept:].copy(), tuple(trails)))


def _lagged(
    raw: np.ndarray, times: np.ndarray, intervals: np.ndarray, lag: float, pause: float, trail: Trail
) -> tuple[np.ndarray, float, float]:
    """One input through its lag, with its last reading and the time of that."""
    readings = np.append(trail.reading, raw)
    newest = stretch_firsts(np.isfinite(readings))[1:]
    held, read_at = readings[newest], np.append(trail.read_at, times)[newest]
    known = times - read_at <= pause
    resumed = ~np.append(np.isfinite(trail.lagged[-1]), known[:-1])
    carried = carried_shares(np.where(resumed, np.inf, intervals), lag)
    lagged = first_order_lag(np.where(known, held, 0), carried, 0 if resumed[0] else trail.lagged[-1])
    return np.where(known, lagged, np.nan), float(held[-1]), float(read_at[-1])
