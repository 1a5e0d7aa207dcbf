"""Time every feature, in the window and by the command line, on simulated tables. For Linux.

python -m benchmarks.features [--sizes 100 1m] [--surfaces window] [--features "open|predict"]
Its tables give seconds / peak MB, and for the window / the longest stall in ms (and its CPU time).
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

from benchmarks.features_cases import (
    FORECAST_STEPS,
    FORMULA,
    PARTS,
    REPEATS,
    SHORT,
    SIZES,
    TARGETS,
    Timing,
    write_tables,
)
from psobp_desktop.codegen import EXPORT_FORMATS
from psobp_desktop.views.model_report.further_sections import MODEL_SECTIONS

IN_A_ROW_SIZE = "10k"


def commands() -> dict[str, str]:
    short = " ".join(f"--{name} {value}" for name, value in SHORT.items())
    appended = " ".join(f"--append part{part}.csv" for part in range(1, PARTS))
    all_but_rows = " ".join(name for name in MODEL_SECTIONS if name != "rows")
    two_goals = "many.psobp --goal y1=max y2=min --adjust x1 x2 x3"
    return {
        "--version": "--version",
        "inspect": "inspect log.csv",
        "append files": f"inspect part0.csv {appended}",
        "join a file": "inspect log.csv --join lab.csv",
        "train PSO-BP": f"train log.csv --target y {short} --out m.psobp",
        "train Auto": "train log.csv --target y --out auto.psobp",
        "formula": f"train log.csv --target y {short} --formula r={FORMULA} --out formula.psobp",
        "known directions": f"train log.csv --target y {short} --rises x3 --out rising.psobp",
        "simpler model": f"train log.csv --target y {short} --hidden 40 --plc-kb 2 --out small.psobp",
        "save study": "train log.csv --target y --method linear --out a.psobp --save-study s.psobp-study",
        "open study": "train s.psobp-study --out b.psobp",
        "refresh study": "train s.psobp-study --refresh --out c.psobp",
        "compare": f"compare log.csv --target y {short} --repeats {REPEATS}",
        "predict to .csv": "predict m.psobp log.csv --out out.csv",
        "monitor": "watch m.psobp log.csv --log log.sqlite --once",
        "explain": "explain m.psobp log.csv",
        "check": "check m.psobp log.csv",
        "optimise": "optimise m.psobp --goal y=40 --adjust x1 x2 x3",
        "next trials": "optimise m.psobp --goal y=max --adjust x1 x2 x3 --suggest 5",
        "report to .xlsx": "report m.psobp --out report.xlsx",
        "report to .pdf": "report m.psobp --out report.pdf",
        **{f"export to {suffix}": f"export m.psobp --out out{suffix}" for suffix in EXPORT_FORMATS},
        "train soft sensor": "train plant.csv --target y --soft-sensor --lab-delay 4 --out sensor.psobp",
        "predict soft sensor": "predict sensor.psobp plant.csv --out out.csv",
        "train forecast": f"train load.csv --target y --forecast {FORECAST_STEPS} --out load.psobp",
        "predict forecast": "predict load.psobp load.csv --out out.csv",
        "train classes": "train log.csv --target grade --out grade.psobp",
        "predict classes": "predict grade.psobp log.csv --out out.csv",
        "train 30 targets": f"train many.csv --target {' '.join(TARGETS)} {short} --out many.psobp",
        "Word report, 30 targets": "report many.psobp --out report.docx",
        "long Word report, 30 targets": f"report many.psobp --out report.docx --sections {all_but_rows}",
        "front": f"optimise {two_goals} --front",
    }


def wanted_commands(wanted: str) -> dict[str, str]:
    """The commands whose features match, and those that write the model or study that they read."""
    chosen = [words for feature, words in commands().items() if re.search(wanted, feature)]
    read = {name for words in chosen for name in words.split()[1:2] if ".psobp" in name}
    return {name: words for name, words in commands().items() if words in chosen or words.split()[-1] in read}


def time_commands(folder: Path, wanted: str) -> list[Timing]:
    timings = []
    for feature, words in wanted_commands(wanted).items():
        command, started = [sys.executable, "-m", "psobp_desktop", *words.split()], perf_counter()
        with tempfile.TemporaryFile("w+") as said:
            child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
            _pid, status, usage = os.wait4(child.pid, 0)
            said.seek(0)
            note = said.read().splitlines()[-1] if status else ""
        seconds, cpu_seconds = perf_counter() - started, usage.ru_utime + usage.ru_stime
        timings.append(
            Timing(feature, seconds, cpu_seconds, usage.ru_maxrss / 1000, note=note, failed=bool(status))
        )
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
            rows.setdefault(timing.feature, {})[size] = "failed" if timing.failed else figures
    titles = ["{:,} x {}".format(*SIZES[size]) for size in by_size]
    print(f"\n| {surface.capitalize()} | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    for feature, cells in rows.items():
        print(f"| {feature} | {' | '.join(cells.get(size, '') for size in by_size)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["10k", "100k"])
    parser.add_argument("--surfaces", nargs="+", choices=["window", "command"], default=["window", "command"])
    parser.add_argument("--features", default="", help="a regular expression for the features' names")
    options = parser.parse_args()
    found: dict[str, dict[str, list[Timing]]] = {surface: {} for surface in options.surfaces}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PSOBP_HOME"], path = folder, Path(folder, "log.csv")
            apart(write_tables, path.parent, *SIZES[size])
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
