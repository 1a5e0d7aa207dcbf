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


@dataclass
class Timing:
    feature: str
    seconds: float
    megabytes: float
    stall: float | None = None  # ms by the clock
    own_stall: float | None = None  # ms of the GUI thread's CPU time
    note: str = ""

    def __str__(self) -> str:
        stall = "" if self.stall is None else f"{self.stall:5.0f} ms ({self.own_stall:4.0f} CPU)"
        return f"{self.feature:28} {self.seconds:7.2f} s {self.megabytes:5.0f} MB {stall} {self.note}"


def write_log(path: Path, rows: int, columns: int) -> None:
    """A simulated plant log: a time each minute, a grade, readings x1, x2... and the target y."""
    rng = np.random.default_rng(0)
    x, grades = rng.uniform(size=(rows, columns - 3)), rng.integers(3, size=rows)
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 5 * x[:, 2] + 2 * grades + rng.normal(size=rows)
    hundredths = np.column_stack([1000 + 8999 * x, 3000 + 100 * y]).astype(int)
    figures = np.array([f",{number / 100:05.2f}" for number in range(10_000)], "S6")[hundredths]
    times = (np.datetime64("2024-01-01T00:00") + np.arange(rows)).astype("S16")
    parts = (times, np.array([",A", ",B", ",C"], "S2")[grades], figures, np.full(rows, b"\n"))
    header = ",".join(["time", "grade", *(f"x{number}" for number in range(1, columns - 2)), "y\n"])
    body = np.hstack([part.view(np.uint8).reshape(rows, -1) for part in parts]).tobytes()
    path.write_bytes(header.encode() + body.replace(b"T", b" "))


def megabytes(field: str) -> float:
    """Of this process: VmRSS is its memory now, VmHWM its peak."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
