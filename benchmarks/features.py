"""Time every feature, in the window and by the command line, on simulated tables. For Linux.

python -m benchmarks.features [--sizes 100 1m] [--surfaces window] [--features "open|predict"]
Without a screen, set QT_QPA_PLATFORM=offscreen or run it under Xvfb.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.features_cases import REPEATS, SHORT, SIZES, Timing, write_log

IN_A_ROW_SIZE = "10k"


def commands() -> dict[str, str]:
    short = " ".join(f"--{name} {value}" for name, value in SHORT.items())
    return {
        "--version": "--version",
        "inspect": "inspect log.csv",
        "train PSO-BP": f"train log.csv --target y {short} --out m.psobp",
        "train Auto": "train log.csv --target y --out auto.psobp",
        "compare": f"compare log.csv --target y {short} --repeats {REPEATS}",
        "predict to .csv": "predict m.psobp log.csv --out out.csv",
        "explain": "explain m.psobp log.csv",
        "check": "check m.psobp log.csv",
        "optimise": "optimise m.psobp --goal y=40 --adjust x1 x2 x3",
        "report to .xlsx": "report m.psobp --out out.xlsx",
        "report to .pdf": "report m.psobp --out out.pdf",
        "export to .xlsx": "export m.psobp --out out.xlsx",
        "export to .c": "export m.psobp --out out.c",
    }


def time_commands(folder: Path, wanted: str) -> list[Timing]:
    timings = []
    for feature, words in commands().items():
        if feature != "train PSO-BP" and not re.search(wanted, feature):  # later ones need its model
            continue
        command, started = [sys.executable, "-m", "psobp_desktop", *words.split()], perf_counter()
        with tempfile.TemporaryFile("w+") as said:
            child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
            _pid, status, usage = os.wait4(child.pid, 0)
            said.seek(0)
            note = said.read().splitlines()[-1] if status else ""
        timings.append(Timing(feature, perf_counter() - started, usage.ru_maxrss / 1000, note=note))
        print(timings[-1], flush=True)
    return timings


def in_the_window(path: Path, wanted: str, in_a_row: bool) -> list[Timing]:
    from benchmarks.features_window import time_window

    return time_window(path, wanted, in_a_row)


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    """In a fresh process, so that imports and memory are its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def print_table(surface: str, by_size: dict[str, list[Timing]]) -> None:
    rows: dict[str, dict[str, str]] = {}
    for size, timings in by_size.items():
        for timing in timings:
            stall = "" if timing.stall is None else f" / {timing.stall:.0f} ({timing.own_stall:.0f})"
            figures = f"{timing.seconds:.{1 + (timing.seconds < 1)}f} / {timing.megabytes:.0f}{stall}"
            rows.setdefault(timing.feature, {})[size] = figures
    titles = ["{:,} x {}".format(*SIZES[size]) for size in by_size]
    print(f"\n| {surface.capitalize()} | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    for feature, cells in rows.items():
        print(f"| {feature} | {' | '.join(cells.get(size, '') for size in by_size)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["100", "10k", "1m", "wide"])
    parser.add_argument("--surfaces", nargs="+", choices=["window", "command"], default=["window", "command"])
    parser.add_argument("--features", default="", help="a regular expression for the features' names")
    options = parser.parse_args()
    found: dict[str, dict[str, list[Timing]]] = {surface: {} for surface in options.surfaces}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PSOBP_HOME"], path = folder, Path(folder, "log.csv")
            apart(write_log, path, *SIZES[size])
            for surface, by_size in found.items():
                print(f"\n{surface}, {size}", flush=True)
                by_size[size] = (
                    apart(in_the_window, path, options.features, size == IN_A_ROW_SIZE)
                    if surface == "window"
                    else time_commands(path.parent, options.features)
                )
    for surface, by_size in found.items():
        print_table(surface, by_size)


if __name__ == "__main__":
    main()
