"""Time saving predictions against pandas saving the same cells: python benchmarks/export.py

The rows are the simulated coating sample, repeated. Times are of the processor, for one run each.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from psobp_desktop.dataset.roles import suggest_roles
from psobp_desktop.export.predictions import prediction_columns, save_predictions
from psobp_desktop.modelling.fitted import finish
from psobp_desktop.modelling.prediction import predict
from psobp_desktop.modelling.recipe import Recipe
from psobp_desktop.modelling.samples import SAMPLES
from psobp_desktop.modelling.training import train
from psobp_desktop.reading import read_table

CASES = ((100_000, ".xlsx", "to_excel"), (1_000_000, ".csv", "to_csv"))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    sample = read_table(SAMPLES[0].path)
    run = finish(train(sample, Recipe(roles=suggest_roles(sample))))
    for rows, suffix, peer in CASES:
        columns = [replace(column, values=np.resize(column.values, rows)) for column in sample.columns]
        prediction = predict(run.model, replace(sample, columns=columns))
        frame = pd.DataFrame({column.name: column.values for column in prediction_columns(run, prediction)})
        with TemporaryDirectory() as folder:
            path = Path(folder, "predictions" + suffix)
            ours = seconds(partial(save_predictions, run, prediction, path))
            theirs = seconds(partial(getattr(frame, peer), path, index=False))
        size = f"{rows:,} x {frame.shape[1]} to {suffix}"
        print(f"{size}: {ours:.2f} s; DataFrame.{peer} {theirs:.2f} s; {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
