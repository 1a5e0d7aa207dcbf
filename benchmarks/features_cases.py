"""The simulated tables of the feature benchmark, and what it notes of each feature."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SIZES = {"100": (100, 20), "10k": (10_000, 20), "100k": (100_000, 20), "1m": (1_000_000, 20)}
SIZES["wide"] = (10_000, 500)
DOCUMENTS = (".xlsx", ".pdf", ".docx")
# PSO-BP and Compare do the same reduced work at every size, so that the sizes can be compared.
SHORT = {"method": "pso-bp", "iterations": "5", "epochs": "5", "hidden": "5"}
REPEATS = 1
FORMULA = "sqrt(x1*x2)/x3"
TARGETS = [f"y{number}" for number in range(1, 31)]
PARTS, LAB_EVERY, FORECAST_STEPS = 10, 8, 24


@dataclass
class Timing:
    feature: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    stall: float | None = None  # ms by the clock
    own_stall: float | None = None  # ms of the GUI thread's CPU time
    note: str = ""
    failed: bool = False

    def __str__(self) -> str:
        stall = "" if self.stall is None else f"{self.stall:5.0f} ms ({self.own_stall:4.0f} CPU)"
        times = f"{self.seconds:7.2f} s ({self.cpu_seconds:6.2f} CPU)"
        return f"{self.feature:28} {times} {self.megabytes:5.0f} MB {stall} {self.note}"


def write_tables(folder: Path, rows: int, columns: int) -> None:
    """Write the simulated tables. Each has a row a minute.

    log.csv      a grade, independent readings x1, x2... and the target y
    part0.csv... the same rows in `PARTS` files; lab.csv has an assay for some of them
    plant.csv    17 readings that drift, and a lab result that follows them late
    load.csv     3 of those readings, and a load with a cycle
    many.csv     10 readings and the `TARGETS`
    """
    from scipy.signal import lfilter

    rng = np.random.default_rng(0)
    x, grades = rng.uniform(size=(rows, columns - 3)), rng.integers(3, size=rows)
    y = 30 + 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 5 * x[:, 2] + 2 * grades + rng.normal(size=rows)
    many = 30 + 20 * np.tanh((x[:, :10] - 0.5) @ rng.normal(size=(10, len(TARGETS)))) + y[:, None] / 4
    many += rng.normal(size=many.shape)
    drift = 50 + lfilter([1], [1, -0.95], rng.normal(size=(rows, 17)), axis=0)
    result = np.roll(drift[:, 0], 5) + 3 * np.tanh(drift[:, 1] - 50) + rng.normal(0, 0.3, rows)
    load = drift[:, 0] + 10 * np.sin(2 * np.pi * np.arange(rows) / FORECAST_STEPS) + rng.normal(size=rows)
    times = (np.datetime64("2024-01-01T00:00") + np.arange(rows)).astype("S16")
    figures = np.array([f",{number / 100:05.2f}" for number in range(10_000)] + [","], "S6")
    names, everything = [f"x{number}" for number in range(1, columns - 2)], slice(None)

    def cells(*values: np.ndarray) -> np.ndarray:
        return figures[np.nan_to_num(100 * np.column_stack(values), nan=-1).astype(int)]

    def write(name: str, header: list[str], *parts: np.ndarray, taken: slice = everything) -> None:
        parts = (times, *parts, np.full(rows, b"\n"))
        body = np.hstack([part.view(np.uint8).reshape(rows, -1)[taken] for part in parts]).tobytes()
        body = body.replace(b"T", b" ").replace(b"\0", b"")
        (folder / name).write_bytes(",".join(["time", *header]).encode() + b"\n" + body)

    readings = 10 + 89.99 * x
    log = ["grade", *names, "y"], np.array([",A", ",B", ",C"], "S2")[grades], cells(readings, y)
    write("log.csv", *log)
    for part in range(PARTS):
        write(f"part{part}.csv", *log, taken=slice(part * rows // PARTS, (part + 1) * rows // PARTS))
    write("lab.csv", ["assay"], cells(result), taken=slice(None, None, LAB_EVERY))
    write(
        "plant.csv", [*names[:17], "y"], cells(drift, np.where(np.arange(rows) % LAB_EVERY, np.nan, result))
    )
    write("load.csv", [*names[:3], "y"], cells(drift[:, :3], load))
    write("many.csv", [*names[:10], *TARGETS], cells(readings[:, :10], many))


def megabytes(field: str) -> float:
    """Of this process: VmRSS is its memory now, VmHWM its peak."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
