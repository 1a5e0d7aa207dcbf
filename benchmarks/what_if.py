"""How soon all of What if's plots follow a drag, for Auto on a simulated table with 20 inputs.

Run it on a screen, or under Xvfb: python -m benchmarks.what_if [MODEL.psobp]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.runs.training import train
from psobp_desktop.ui.predict.what_if.view import WhatIfView
from psobp_desktop.ui.theme import apply_theme
from psobp_desktop.ui.window import MainWindow
from psobp_desktop.ui.workspace import Workspace

FRAMES = 200


def trained_model(folder: Path) -> Path:
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(20, 2000))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 5 * x[2] + 3 * (x[3] > 0.5) + rng.normal(size=2000)
    columns = {f"x{number}": values for number, values in enumerate(x, 1)} | {"y": y}
    table = Table([Column(ColumnSpec(name=name, kind=Kind.NUMBER), columns[name]) for name in columns])
    save_run(finish(train(table, Recipe(roles=suggest_roles(table, ["y"])))), folder / "auto.psobp")
    return folder / "auto.psobp"


def frame_times(app: QApplication, view: WhatIfView) -> np.ndarray:
    """(frames, 2): milliseconds by the clock and of the GUI thread, from a move to the last plot drawn."""
    curves, times = next(iter(view.cards.values())).curves, []
    for value in np.linspace(*curves.sweep.codes[[0, -1]], FRAMES):
        started = np.array([time.perf_counter(), time.thread_time()])
        curves.moved.emit(value)
        app.processEvents()  # predicts
        app.processEvents()  # paints
        times.append([time.perf_counter(), time.thread_time()] - started)
    return 1000 * np.array(times)


def main(folder: Path) -> None:
    os.environ["PSOBP_HOME"] = str(folder)
    app = QApplication([])
    apply_theme(app)
    workspace = Workspace(Preferences())
    window = MainWindow(workspace)
    window.show()
    workspace.open(Path(sys.argv[1]) if sys.argv[1:] else trained_model(folder))
    while not workspace.tasks.idle:
        app.processEvents()
    view = window.pages.shown.what_if
    window.pages.shown.views.setCurrentWidget(view)
    for size in ((1024, 540), (1920, 1080)):
        window.resize(*size)
        (clock, own), (slow_clock, slow_own) = np.quantile(frame_times(app, view), [0.5, 0.95], axis=0)
        print(f"{size}: median {clock:.0f} ms ({own:.0f} CPU), 95%: {slow_clock:.0f} ms ({slow_own:.0f} CPU)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
