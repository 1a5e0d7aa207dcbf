"""The steps of the self-test that each do one of the app's jobs, on simulated data."""

from functools import partial

import numpy as np

from psobp_desktop.analysis.set_points.advice import advise
from psobp_desktop.analysis.set_points.problem import SetPointProblem, make_problem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.trials import suggest
from psobp_desktop.codegen import EXPORT_FORMATS, save_export
from psobp_desktop.core.language import _, current_language
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.model.equation import equation
from psobp_desktop.model.model import Adjustable
from psobp_desktop.reading import read_table
from psobp_desktop.reading.assembly.sources import Join, Sources
from psobp_desktop.self_test.bench import Bench, Failure, expect
from psobp_desktop.self_test.checks import is_painted, predict, write
from psobp_desktop.study.monitoring.periods import PeriodKind, period_of
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.samples import SAMPLES, Sample, sequel_path
from psobp_desktop.ui.monitor.tab import MonitorTab
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.document import Document, Figure
from psobp_desktop.views.monitor.report import period_report
from psobp_desktop.views.monitor.screen import shown_decimals
from psobp_desktop.views.predictions.health_report import health_report
from psobp_desktop.views.run.forecast import forecast_charts
from psobp_desktop.views.set_points.report import set_point_report
from psobp_desktop.writers.prepared_table import TABLE_SUFFIXES, save_prepared_table
from psobp_desktop.writers.reports import save_comparison_report, save_document, save_report
from psobp_desktop.writers.templates import save_trial_workbook

_STEPS = 3  # of the forecast


def _set_point_problem(bench: Bench) -> tuple[SteadyModel, SetPointProblem]:
    steady, model = SteadyModel(bench.run), bench.run.model
    problem = make_problem(
        steady, {model.target_specs[0].name: "80"}, {}, [Adjustable(model.input_specs[0].name)]
    )
    return steady, problem


def find_set_points(bench: Bench) -> None:
    steady, problem = _set_point_problem(bench)
    advice = advise(steady, problem)
    expect(advice.reached, "A reachable goal was not reached.")
    _write_document(_("Set points"), set_point_report(steady, advice), bench)


def suggest_trials(bench: Bench) -> None:
    steady, problem = _set_point_problem(bench)
    trials = suggest(steady, problem, 3)
    expect(len(np.unique(trials.settings, axis=0)) == 3, "There are not three different trials.")
    bench.save("试验.xlsx", partial(save_trial_workbook, steady, trials))


def monitor(bench: Bench) -> None:
    """Watch a file. The screen must show what the model predicts for its newest row, and call that stale."""
    newest = predict(bench).predicted[-1, 0]
    bench.workspace.monitor.set_up(Setup(source=str(SAMPLES[0].path), log=str(bench.folder / "记录.sqlite")))
    bench.window.pages.setCurrentIndex(Page.MONITOR)
    bench.settle()
    tab, screen = bench.window.pages.shown, bench.workspace.monitor.screen
    assert isinstance(tab, MonitorTab)
    shown = tab.now.cards[0].value.text()
    expect(shown == str(Figure(newest, shown_decimals(bench.run, 0))), f"The Monitor shows {shown}.")
    expect(screen and screen.present.alarms, "Old rows raised no alarm.")
    expect(is_painted(tab.now.trends[0]), "The trend is blank.")
    watching = bench.workspace.monitor.monitor
    assert watching and screen and screen.present.entry
    report = period_report(watching, period_of(PeriodKind.SHIFT, screen.present.entry.time))
    _write_document(_("Monitor"), report, bench)
    bench.workspace.monitor.set_up(None)


def check_health(bench: Bench) -> None:
    health = bench.workspace.health
    health.check_files(Sources.of(SAMPLES[0].path))
    bench.settle()
    if health.check is None:
        raise Failure(str(health.problem))
    _write_document(_("Health check"), health_report(health.check), bench)


def classify(bench: Bench) -> None:
    """Train on the pass-or-fail sample, predict it, and report on the model."""
    sample = _train_sample("welds", bench)
    head, prediction = bench.run.model.class_head, predict(bench, sample.path)
    if head is None:
        raise Failure("The target was not taken as classes.")
    actual = head.classes.codes(prediction.table[head.classes.spec.name])
    wrong, events = np.sum(prediction.classes != actual), np.sum(actual == head.event)
    expect(wrong < events / 2, f"{wrong} rows were classed wrongly.")
    write(_("Classes") + ".pdf", save_report, bench)
    _export(bench)


def sense(bench: Bench) -> None:
    _train_sample("column", bench, "linear")
    expect(bench.run.model.correctors, "The model is no soft sensor.")
    predicted = predict(bench, sequel_path(current_language())).predicted
    expect(np.isfinite(predicted[-1]).all(), "The newest row has no estimate.")
    _export(bench)


def forecast(bench: Bench) -> None:
    bench.workspace.open(_sample("air-forecast").path)
    bench.settle()
    bench.workspace.data.set_forecast(_STEPS)
    _train(bench, "linear")
    prediction = predict(bench, _sample("air-forecast").path)
    expect(bench.run.scores[0].by_step, "The steps have no scores.")
    expect(forecast_charts(bench.run.model, prediction, 0), "There is no forecast to draw.")


def join_and_compute(bench: Bench) -> None:
    """Join results to readings by time, and fit a surface that is exact only with a formula's column."""
    heat, feed = np.random.default_rng(0).uniform(1, 2, (2, 60)).round(3)
    times = np.datetime64("2024-01-01T00:00") + np.arange(len(heat)).astype("m8[h]")
    readings, results = bench.folder / "工况.csv", bench.folder / "化验.csv"
    for path, header, columns in (
        (readings, "time,heat,feed", (times, heat, feed)),
        (results, "time,y", (times[::-1], (3 * heat / feed + heat**2)[::-1])),
    ):
        rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
        path.write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    data = bench.workspace.data
    for act in (
        partial(bench.workspace.open, readings),
        partial(data.add, Join(results)),
        partial(data.set_formula, "ratio", "heat/feed"),
        partial(data.set_only_target, "y"),
        partial(data.set_role, ["heat", "feed", "ratio"], Role.INPUT),
    ):
        act()
        bench.settle()
    _train(bench, "quadratic")
    expect((error := standing(bench.run, 0).scores.rmse) < 0.01, f"The model's RMSE is {error}.")
    expect(equation(bench.run.model, 0), "The model has no equation.")
    for suffix in TABLE_SUFFIXES:
        path = bench.save("数据" + suffix, partial(save_prepared_table, bench.workspace.study.now))
        expect(np.allclose(read_table(path)["ratio"].values, heat / feed), "The formula gives other values.")
    _export(bench)


def compare(bench: Bench) -> None:
    comparing = bench.workspace.comparing
    comparing.set_plan(methods=("quadratic",), repeats=2)
    comparing.start()
    bench.settle()
    if comparing.comparison is None:
        raise Failure(str(comparing.refusal))
    bench.save("比较.xlsx", partial(save_comparison_report, comparing.comparison))


def _sample(key: str) -> Sample:
    return next(sample for sample in SAMPLES if sample.key == key)


def _train_sample(key: str, bench: Bench, method: str = "") -> Sample:
    bench.workspace.open(_sample(key).path)
    bench.settle()
    _train(bench, method)
    return _sample(key)


def _train(bench: Bench, method: str) -> None:
    if method:
        bench.workspace.data.set_settings(changed(Settings(), {"method": method}))
    bench.workspace.train()
    bench.settle()


def _export(bench: Bench) -> None:
    for suffix in EXPORT_FORMATS:
        write("model" + suffix, save_export, bench)


def _write_document(title: str, document: Document, bench: Bench) -> None:
    write(title + ".pdf", lambda _run, path: save_document(document, path), bench)
