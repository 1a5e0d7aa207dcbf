"""Time predictions on their way to a file, against pandas: python benchmarks/export.py

The rows are the simulated coating sample, repeated, and the model is Auto with its defaults. Each figure is
one run, by the clock and by the processor's time over all threads.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from psobp_desktop.core.files import saving
from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.model.prediction import Prediction, predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.runs.training import train
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.writers.csv_table import write_csv
from psobp_desktop.writers.predictions import prediction_columns, save_predictions
from psobp_desktop.writers.reports import REPORT_SUFFIXES, save_report


def seconds(work: Callable[[], object]) -> np.ndarray:
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def repeated(table: Table, rows: int) -> Table:
    return replace(table, columns=[replace(c, values=np.resize(c.values, rows)) for c in table.columns])


def frame_of(run: Run, prediction: Prediction) -> pd.DataFrame:
    return pd.DataFrame(
        {
            column.name: column.values
            for column in prediction_columns(run, prediction, prediction.table.columns)
        }
    )


def show(case: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    for clock, own, peer in zip(("clock", "processor"), ours, theirs, strict=True):
        print(f"{case}, {clock}: {own:.2f} s; pandas {peer:.2f} s; {own / peer:.2f} of its time")


def to_workbook(run: Run, table: Table, folder: Path) -> None:
    path, frame = folder / "out.xlsx", frame_of(run, predict(run.model, table))
    ours = seconds(lambda: save_predictions(run, predict(run.model, table), path))
    show(
        f"Predict {len(table):,} rows, write .xlsx", ours, seconds(lambda: frame.to_excel(path, index=False))
    )


def csv_to_csv(run: Run, table: Table, folder: Path) -> None:
    """pandas reads the same file and writes the same cells, but is handed the predictions."""
    source, path = folder / "in.csv", folder / "out.csv"
    with saving(source) as file:
        write_csv(table.columns, file)
    frame = frame_of(run, predict(run.model, table))
    answers = frame.iloc[:, len(table.columns) :]

    def ours() -> None:
        save_predictions(run, predict(run.model, read_table(source, known=run.model.known_specs)), path)

    def theirs() -> None:
        pd.read_csv(source).join(answers).to_csv(path, index=False)

    show(f"Read {len(table):,} rows, predict, write .csv", seconds(ours), seconds(theirs))


def main() -> None:
    sample = read_table(SAMPLES[0].path)
    run = finish(train(sample, Recipe(roles=suggest_roles(sample))))
    with TemporaryDirectory() as name:
        for suffix in REPORT_SUFFIXES:
            clock, processor = seconds(lambda suffix=suffix: save_report(run, Path(name, "report" + suffix)))
            print(f"Model report {suffix}: clock {clock:.2f} s, processor {processor:.2f} s")
        to_workbook(run, repeated(sample, 100_000), Path(name))
        csv_to_csv(run, repeated(sample, 1_000_000), Path(name))


if __name__ == "__main__":
    main()
