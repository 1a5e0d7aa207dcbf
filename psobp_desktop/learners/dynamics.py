"""The first step in training a soft sensor, whatever its method: finding its inputs' dynamics."""

import dataclasses
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.findings import ColumnName, Finding, finding, listed
from psobp_desktop.core.statistics import far_out
from psobp_desktop.engine.dead_times import InputPath, SampledReadings, find_paths
from psobp_desktop.engine.filters import stretch_firsts
from psobp_desktop.features.derivation import Derivation, Feed
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.sensor.dynamics import Dynamics
from psobp_desktop.features.sensor.process_log import ProcessLog
from psobp_desktop.features.sensor.steps import length_words

_FEWEST_RESULTS, _MOST_RESULTS = 20, 1500
_MOST_INPUTS = 100  # with more, as in a spectrum, chance agreements would outnumber real ones
_REACH = 120, 1500  # steps: the least and the most up to which dead times and lags are sought
_MOST_LISTED = 40


def with_found_dynamics(selection: Selection, seed: int, stop: Event | None = None) -> Selection:
    """A soft sensor's selection, with the dynamics that the known rows show. Any other is left as it is."""
    log, sensor, feeds = selection.log, selection.derivation.soft_sensor, selection.derivation.feeds
    moving = [(at, feed.dynamics) for at, feed in enumerate(feeds) if feed.dynamics is not None]
    if log is None or sensor is None or not 0 < len(moving) <= _MOST_INPUTS:
        return selection
    given = {
        source: InputPath(source, own.dead_time / log.step, own.lag / log.step)
        for source, (at, own) in enumerate(moving)
        if feeds[at].source.name in sensor.given
    }
    found: dict[int, list[Dynamics]] = {}
    for target in selection.targets:
        rows = selection.known_rows[~np.isnan(target.values[selection.known_rows])]
        rows = rows[~far_out(target.values[rows])][-_MOST_RESULTS:]
        if searched := _searched_log(log, [at for at, _own in moving], rows, target.values):
            for source, dead_time, lag in find_paths(
                *searched, given, np.random.default_rng([seed, 3]), stop
            ):
                if source not in given:
                    own = Dynamics(dead_time * log.step, lag * log.step)
                    found.setdefault(moving[source][0], []).append(own)
    paths = [_paths(feed, found.get(at, [])) for at, feed in enumerate(feeds)]
    return with_feeds(selection, tuple(feed for own in paths for feed in own))


def with_feeds(selection: Selection, feeds: tuple[Feed, ...]) -> Selection:
    """A soft sensor's selection, with the same columns through other dynamics."""
    assert selection.log is not None
    raw = {
        feed.source: column
        for feed, column in zip(selection.derivation.feeds, selection.log.readings, strict=True)
    }
    log = dataclasses.replace(selection.log, readings=[raw[feed.source] for feed in feeds])
    derivation = replace(selection.derivation, feeds=feeds)
    return dataclasses.replace(
        selection, derivation=derivation, inputs=derivation.sensed(log)[0].inputs, log=log
    )


def _paths(feed: Feed, found: list[Dynamics]) -> list[Feed]:
    return [replace(feed, dynamics=own, path=at) for at, own in enumerate(dict.fromkeys(found))] or [feed]


def _searched_log(
    log: ProcessLog, inputs: list[int], sampled: np.ndarray, results: np.ndarray
) -> tuple[SampledReadings, int] | None:
    """The readings that lead up to the `sampled` rows, and how far back to search; None if too few."""
    is_sampled = np.zeros(len(log.times), dtype=bool)
    is_sampled[sampled] = True
    runs = [(rows, places) for rows in log.series.values() if len(places := np.flatnonzero(is_sampled[rows]))]
    count, span = sum(len(places) for _rows, places in runs), sum(np.ptp(places) for _rows, places in runs)
    if count < _FEWEST_RESULTS or np.ptp(results[sampled]) == 0:
        return None
    longest = max(1, int(min(span / 10 / len(runs), np.clip(8 * span / count, *_REACH))))
    stretches = [rows[max(0, places[0] - 4 * longest) : places[-1] + 1] for rows, places in runs]
    # The series are laid end to end, with a break between them.
    intervals = np.concatenate([np.diff(log.times[rows] / log.step, prepend=-np.inf) for rows in stretches])
    rows, breaks = np.concatenate(stretches), intervals > max(longest, 5)
    times, places = np.cumsum(np.where(breaks, 1, intervals)), np.flatnonzero(is_sampled[rows])
    readings = [_cleaned(log.readings[at].values[rows]) for at in inputs]
    return SampledReadings(times, breaks, readings, places, results[rows[places]]), longest


def _cleaned(values: np.ndarray) -> np.ndarray:
    """Readings with each gap bridged by the last one, and without spikes, which a lag would smear."""
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    low, middle, high = np.quantile(values[known], [0.01, 0.5, 0.99])
    held = np.nan_to_num(values[stretch_firsts(known)], nan=middle)
    return held.clip(low - (high - low), high + (high - low)) if high > low else held


def sensor_notes(derivation: Derivation) -> list[Finding]:
    """What a soft sensor takes the lab's delay and its inputs' dynamics to be; nothing for another model."""
    if (sensor := derivation.soft_sensor) is None:
        return []

    def words(length: float) -> Finding:
        return length_words(length, derivation.time_column, sensor.step)

    slow = [
        finding(
            "column_dynamics",
            name=ColumnName(feed.source.name),
            dead=words(own.dead_time),
            lag=words(own.lag),
        )
        for feed in derivation.feeds
        if (own := feed.dynamics) and own.settling_time
    ]
    return [
        finding("lab_delay", delay=words(sensor.lab_delay)) if sensor.lab_delay else finding("no_lab_delay"),
        finding("dynamics", inputs=listed(slow, _MOST_LISTED)) if slow else finding("no_dynamics"),
    ]
