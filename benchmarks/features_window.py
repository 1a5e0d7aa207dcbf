"""Every feature of the real window on the simulated tables. Only the system's file dialogs are replaced."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QTableView, QTabWidget

from benchmarks.features_cases import (
    DOCUMENTS,
    FORECAST_STEPS,
    FORMULA,
    PARTS,
    REPEATS,
    SHORT,
    TARGETS,
    Timing,
    megabytes,
)
from benchmarks.features_meter import Meter
from psobp_desktop.codegen import EXPORT_FORMATS
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.rows.rules import parse_rule
from psobp_desktop.features.sensor.steps import SensorSteps, Span
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.ui.application import load_the_rest, open_window
from psobp_desktop.ui.results.export_dialog import ExportDialog
from psobp_desktop.ui.widgets.deferred import none_deferred
from psobp_desktop.ui.workspace import Page

LIVE_SECONDS = 2.5
TRAININGS = 100


class Tour:
    def __init__(self, app: QApplication, path: Path, wanted: str) -> None:
        self.window, self.path = open_window(app, Preferences()), path
        self.workspace = self.window.workspace
        self.data, self.runs = self.workspace.data, self.workspace.runs
        self.meter = Meter(self.workspace, wanted)
        self.time = self.meter.time
        self.window.resize(1920, 1040)
        self.window.show()
        self.meter.settle()

    @property
    def tab(self) -> Any:
        return self.window.pages.shown

    def go(self, page: Page) -> None:
        self.window.pages.setCurrentIndex(page)

    def with_file(self, act: Callable[[], object], *names: str) -> Callable[[], None]:
        def answered() -> None:
            paths = [str(self.path.with_name(name)) for name in names]
            QFileDialog.getOpenFileName = QFileDialog.getSaveFileName = lambda *_: (paths[0], "")
            QFileDialog.getOpenFileNames = lambda *_: (paths, "")
            act()

        return answered

    def opening(self, name: str) -> Callable[[], None]:
        """The action that opens a file, with no question about unsaved work."""
        return partial(self.workspace.open, self.path.with_name(name))

    def saves(self, feature: str, button: QAbstractButton, suffixes: tuple[str, ...]) -> None:
        self.time(feature, *(self.with_file(button.click, f"saved{suffix}") for suffix in suffixes))

    def visit(self, feature: str, views: QTabWidget) -> None:
        places = [*range(1, views.count()), 0]
        self.time(feature, *(partial(views.setCurrentIndex, place) for place in places))

    def set(self, entries: dict[str, str]) -> None:
        self.data.set_settings(changed(Settings(), entries))
        self.meter.settle()

    def start(self) -> None:
        self.time("late imports", partial(load_the_rest, self.workspace.tasks), needed=True)
        self.time("open", self.with_file(self.window.jobs.open, self.path.name), needed=True)

    def dataset(self) -> None:
        tab, data = self.tab, self.data
        self.time("scroll, select all", *_browsing(tab.rows))
        self.visit("dataset views", tab.views)
        rule = parse_rule(data.table, "x1 > 15")
        edits = (
            lambda: tab.rows.cells.correct(range(3, 4), range(2, 3), "50"),
            lambda: data.set_role(["x5"], Role.IGNORE),
            lambda: data.set_steps(rules=(rule,)),
            lambda: data.set_steps(lags={"x1": (0, 1, 2)}),
        )
        self.time("edit, rule, lag, undo", *edits, *[data.undo] * len(edits))
        self.time("change the target", *(partial(data.set_only_target, name) for name in ("x4", "y")))
        self.time("formula", partial(data.set_formula, "r", FORMULA), data.undo)
        self.time("join a file", self.with_file(self.window.jobs.join_file, "lab.csv"), data.undo)
        show = partial(tab.views.setCurrentWidget, tab.lags)
        self.time("find delays", show, tab.lags.find_button.click, tab.lags.clear_button.click)

    def model(self) -> None:
        self.time("model tab", partial(self.go, Page.MODEL), needed=True)
        self.live("live PSO-BP, Stop", {"method": "pso-bp", "iterations": "100000"})
        self.live("live Auto, Stop", {"effort": "thorough"})
        self.set(SHORT)
        self.go(Page.MODEL)
        self.workspace.comparing.set_plan(repeats=REPEATS)
        show = partial(self.tab.views.setCurrentWidget, self.tab.compare)
        self.time("compare", show, self.tab.compare.start_button.click)
        self.time("train PSO-BP", self.tab.train_button.click, needed=True)

    def live(self, feature: str, settings: dict[str, str]) -> None:
        if not self.meter.wants(feature):
            return
        self.set(settings)
        self.go(Page.MODEL)
        tab, meter, runs = self.tab, self.meter, self.runs
        with meter.timing(feature) as timing:
            tab.train_button.click()
            meter.wait(60, lambda: runs.live.swarm or not runs.training)
            meter.wait(1, none_deferred)
            frames, before, started = [], len(runs.live.swarm) + len(runs.live.epochs), perf_counter()
            tab.plots.drawn.connect(lambda: frames.append(1))
            meter.wait(LIVE_SECONDS, lambda: not runs.training)
            seconds, steps = perf_counter() - started, len(runs.live.swarm) + len(runs.live.epochs) - before
            timing.note = f"{len(frames) / seconds:.0f} frames/s of {steps / seconds:.0f} steps/s"
            if runs.training:
                timing.note += f", Stop {self.stop_delay():.2f} s"

    def stop_delay(self) -> float:
        """From the click until the run is in the list."""
        ends, asked = [], perf_counter()
        self.runs.changed.connect(note_end := lambda: ends.append(perf_counter()))
        self.tab.train_button.click()
        self.meter.wait(60, lambda: not self.runs.training)
        self.runs.changed.disconnect(note_end)
        return min(ends, default=perf_counter()) - asked

    def results(self) -> None:
        tab = self.tab
        self.visit("result views", tab.views)
        self.saves("save model", tab.save_button, (".psobp",))
        self.saves("three reports", tab.report_button, DOCUMENTS)
        formats = zip(tab.export_button.menu().actions(), EXPORT_FORMATS, strict=True)
        ExportDialog.exec = lambda _dialog: 1  # type: ignore[method-assign, assignment]
        self.time(
            "all exports", *(self.with_file(item.trigger, f"saved{suffix}") for item, suffix in formats)
        )

    def predict(self) -> None:
        self.time("predict tab", partial(self.go, Page.PREDICT), needed=True)
        tab, state = self.tab, self.workspace.predictions
        typed = {row: {spec.name: "50" for spec in state.typed_columns} | {"grade": "A"} for row in range(5)}
        self.time("predict typed", partial(state.type_cells, typed), state.predict_typed)
        self.time("predict file", self.with_file(tab.from_file.open_button.click, self.path.name))
        if state.from_file:
            self.time("scroll predictions", *_browsing(tab.from_file.sides.answers))
            for suffix in (".csv", *DOCUMENTS[:2]):
                self.saves(f"predictions to {suffix}", tab.from_file.export_button, (suffix,))

    def decide(self) -> None:
        tab, workspace = self.tab, self.workspace
        show, wishes = tab.views.setCurrentWidget, workspace.set_points
        moves = [partial(workspace.what_if.move, {1: value}) for value in np.linspace(20, 90, 10)]
        self.time("what if", partial(show, tab.what_if), *moves, tab.what_if.map_wanted.click, *moves)
        variables = [
            partial(wishes.set_adjustable, variable, "") for variable in wishes.steady.variables[1:4]
        ]
        goal, find = partial(wishes.set_goal, "y", "40"), tab.set_points.find_button.click
        self.time("set points", partial(show, tab.set_points), *variables, goal, find)
        self.time("next trials", *variables, partial(wishes.set_goal, "y", "max"), wishes.find_trials)
        check = self.with_file(tab.health.open_button.click, self.path.name)
        self.time("health check", partial(show, tab.health), check)
        self.time("switch language", *(partial(self.window.switch_language, to) for to in ("zh", "en")))

    def monitor(self) -> None:
        state, setup = self.workspace.monitor, Setup(source=str(self.path))
        self.time("monitor", partial(self.go, Page.MONITOR), partial(state.set_up, setup))
        self.meter.do(partial(state.set_up, None), partial(self.go, Page.RESULTS))

    def study(self) -> None:
        name, needed = "saved.psobp-study", self.meter.wants("open study")
        self.time("save study", self.with_file(self.window.jobs.study.save, name), needed=needed)
        self.time("open study", self.opening(name))
        self.time("refresh study", self.window.jobs.refresh)

    def kinds_of_model(self) -> None:
        data, sensor = self.data, SensorSteps(lab_delay=Span(rows=4))
        for kind, name, settings, prepare in (
            ("known directions", "log.csv", SHORT, partial(data.set_direction, ["x3"], "y", 1)),
            ("simpler model", "log.csv", SHORT | {"hidden": "40", "plc_kb": "2"}, bool),
            ("classes", "log.csv", {}, partial(data.set_only_target, "grade")),
            ("soft sensor", "plant.csv", {}, partial(data.set_steps, soft_sensor=sensor)),
            ("forecast", "load.csv", {}, partial(data.set_forecast, FORECAST_STEPS)),
        ):
            if self.meter.wants(f"train {kind}", f"predict {kind}"):
                self.meter.do(self.opening(name), partial(self.set, settings))
                self.time(f"train {kind}", prepare, self.workspace.train, needed=True)
                predict = self.with_file(self.window.jobs.predict_file, name)
                self.time(f"predict {kind}", partial(self.go, Page.PREDICT), predict)

    def many_targets(self) -> None:
        if not self.meter.wants("train 30 targets", "Word report, 30 targets", "front"):
            return
        self.meter.do(self.opening("many.csv"), partial(self.set, SHORT))
        choose, wishes = partial(self.data.set_role, TARGETS, Role.TARGET), self.workspace.set_points
        self.time("train 30 targets", choose, self.workspace.train, needed=True)
        self.saves("Word report, 30 targets", self.tab.report_button, (".docx",))
        self.meter.do(partial(self.go, Page.PREDICT))
        self.tab.views.setCurrentWidget(self.tab.set_points)
        self.meter.do(*(partial(wishes.set_adjustable, own, "") for own in wishes.steady.variables[:3]))
        goals = (partial(wishes.set_goal, *goal) for goal in (("y1", "max"), ("y2", "min")))
        self.time("front", *goals, wishes.find_front)

    def appending(self) -> None:
        first, *others = (f"part{part}.csv" for part in range(PARTS))
        self.time("append files", self.opening(first), self.with_file(self.window.jobs.append_files, *others))

    def many_trainings(self) -> None:
        with self.meter.timing(f"{TRAININGS} trainings") as timing:
            memory = []
            for seed in range(TRAININGS):
                self.set(SHORT | {"seed": str(seed)})
                self.workspace.train()
                self.meter.settle()
                memory.append(megabytes("VmRSS"))
            timing.note = (
                f"{memory[9]:.0f} MB after 10, {memory[49]:.0f} after 50, {memory[-1]:.0f} after all"
            )


def _browsing(view: QTableView) -> list[Callable[[], object]]:
    bar = view.verticalScrollBar()
    jumps = [partial(bar.setValue, bar.maximum() * tenth // 10) for tenth in range(11)]
    return [*jumps, view.selectAll, *jumps[:3], view.clearSelection]


def time_window(path: Path, wanted: str, in_a_row: bool) -> list[Timing]:
    tour = Tour(QApplication([]), path, wanted)
    for stage in (
        tour.start,
        tour.dataset,
        tour.model,
        tour.results,
        tour.predict,
        tour.decide,
        tour.monitor,
        tour.study,
    ):
        stage()
    if in_a_row and tour.meter.wants(f"{TRAININGS} trainings"):
        tour.many_trainings()
    for stage in (tour.kinds_of_model, tour.many_targets, tour.appending):
        stage()
    tour.workspace.tasks.shut_down()
    return tour.meter.timings
