"""A simulated year of one-minute rows through a monitor: the cost of a row, memory, and opening the log.

    python -m benchmarks.monitor [DAYS]

Each day is a new CSV in a folder of exports, logged in bulk, with a lab result every four hours in one
growing file. On the first and the last day, rows are also added and timed one by one.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import psobp_desktop as psobp
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.study.monitoring.setup import Setup

ROWS_A_DAY, INPUTS, SINGLE_ROWS, LAB_EVERY = 1440, 10, 30, 240


def simulated_day(day: int) -> pd.DataFrame:
    random = np.random.default_rng(day + 10)
    inputs = lfilter([1], [1, -0.9], random.normal(size=(ROWS_A_DAY, INPUTS)), axis=0) + 50
    frame = pd.DataFrame(inputs.round(3), columns=[f"x{number}" for number in range(INPUTS)])
    start = pd.Timestamp("2023-01-01") + pd.Timedelta(days=day)
    frame.insert(0, "time", pd.date_range(start, periods=ROWS_A_DAY, freq="min"))
    y = np.roll(inputs[:, 0], 5) + np.tanh(inputs[:, 1] - 50) + random.normal(0, 0.2, ROWS_A_DAY)
    return frame.assign(y=y.round(3))


def append(frame: pd.DataFrame, path: Path) -> None:
    frame.to_csv(path, index=False, mode="a", header=not path.exists())


def milliseconds(work: Callable[[], object]) -> tuple[float, float]:
    """By the clock and of the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)


def report(name: str, times: list[tuple[float, float]]) -> None:
    wall, processor = np.median(times, axis=0)
    print(f"{name}: {wall:.0f} ms, {processor:.0f} ms of processor time", flush=True)


def replay(folder: Path, days: int) -> None:
    history = pd.concat([simulated_day(day) for day in (-3, -2, -1)])
    model = psobp.train(history, "y", method="bp", lags={"x0": [0, 5]})
    model.save(folder / "model.psobp")
    (exports := folder / "exports").mkdir()
    setup = Setup(source=str(exports), lab=str(folder / "lab.csv"), log=str(folder / "log.sqlite"))
    monitor = Monitor(load_run(folder / "model.psobp"), setup)
    for day in range(days):
        frame, path = simulated_day(day), exports / f"{day}.csv"
        rows, bulk = frame.drop(columns="y"), ROWS_A_DAY - SINGLE_ROWS * (day in (0, days - 1))
        append(rows[:bulk], path)
        append(frame[["time", "y"]][LAB_EVERY // 2 :: LAB_EVERY], folder / "lab.csv")
        assert monitor.poll().new == bulk
        singles = []
        for row in range(bulk, ROWS_A_DAY):
            append(rows[row : row + 1], path)
            singles.append(milliseconds(monitor.poll))
        if singles:
            report(f"Day {day + 1}, one new row", singles)
            report(f"Day {day + 1}, the screen", [milliseconds(lambda: show(monitor)) for _ in range(5)])
        if day % 60 == 4 or day == days - 1:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"Day {day + 1}, peak memory: {peak:.0f} MB", flush=True)
    reopened = Monitor(monitor.run, setup)
    report("Opening the log, with a poll", [milliseconds(lambda: (show(reopened), reopened.poll()))])
    print(f"Rows: {monitor.search(most=1)[0].id:,}. Log: {setup.log_path.stat().st_size / 2**20:.0f} MB")


def show(monitor: Monitor) -> None:
    monitor.present()
    monitor.trend()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        replay(Path(temporary), int(sys.argv[1]) if len(sys.argv) > 1 else 365)
