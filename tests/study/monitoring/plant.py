"""A simulated kiln with its files, models of it, and a monitor whose clock the test sets."""

from functools import cache

import numpy as np
import pandas as pd
from msgspec.structs import replace

from psobp_desktop.core.progress import finish
from psobp_desktop.features.steps import Steps
from psobp_desktop.study.monitoring.clock import seconds_of
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.runs.training import train
from psobp_desktop.study.specifications.limits import with_typed_limits
from tests.tables import recipe_for, table_of

START = pd.Timestamp("2024-03-14")
STEPS = {
    "plain": {},
    "lags": {"lags": {"heat": (0, 2)}},
    "means": {"window": 300.0, "delay": 60.0},
    "own past": {"lags": {"strength": (1,)}},
    "forecast": {"horizon": 3},
}


def readings(rows, seed=1, start=START):
    """One row a minute. The strength is 0.1 heat + 2 feed, with noise of 0.1."""
    random = np.random.default_rng(seed)
    narrow = 1 if seed == 0 else 0.9  # so that new rows are within the training range
    heat = (900 + narrow * random.uniform(-50, 50, rows)).round(2)
    feed = (2 + narrow * random.uniform(-1, 1, rows)).round(3)
    strength = (0.1 * heat + 2 * feed + random.normal(0, 0.1, rows)).round(3)
    times = pd.date_range(start, periods=rows, freq="min")
    return pd.DataFrame({"time": times, "heat": heat, "feed": feed, "strength": strength})


@cache
def kiln_run(kind="plain"):
    frame = readings(400, seed=0, start="2024-01-20")
    table = table_of({name: frame[name].to_numpy() for name in frame})
    recipe = replace(recipe_for(table, ["strength"], method="linear"), steps=Steps(**STEPS[kind]))
    return with_typed_limits(finish(train(table, recipe)), {"strength": ["80:105"]})


def save(frame, path, append=False):
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        frame.to_csv(path, index=False, mode="a" if append else "w", header=not append)
    return path


class Clock:
    def __init__(self, minutes):
        self.minutes = minutes

    def __call__(self):
        return seconds_of(START.to_pydatetime()) + 60 * self.minutes


def monitor_of(source, run=None, clock=None, lab="", log=None, **setup):
    log = log or source.parent / "log.sqlite"
    setup = Setup(source=str(source), lab=str(lab), log=str(log), **setup)
    return Monitor(run or kiln_run(), setup, "kiln.psobp", *([clock] if clock else []))


def logged(monitor, name):
    return monitor.logged().table[name].values
