"""A forecast, from its one choice to the operator's screen."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from psobp_desktop.features.columns.roles import Role
from psobp_desktop.learners.settings import Settings
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.ui.predict.what_if.view import WhatIfView
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.model_report.report import model_report
from psobp_desktop.views.predictions.report import prediction_report
from tests.study.test_forecasts import load
from tests.ui.test_monitoring import tick

(AIR,) = (sample for sample in SAMPLES if sample.key == "air-forecast")


def lines(chart):
    return {series.name: series for series in chart.series}


def chart_titles(document):
    return [
        block.title for section in document.sections for block in section.blocks if isinstance(block, Chart)
    ]


def train(user):
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    user.click(user.go(Page.DATASET).train_button)


def lags_view(user):
    dataset = user.go(Page.DATASET)
    return user.go(dataset.views.indexOf(dataset.lags), dataset.views).lags


def test_the_sample_shows_its_error_by_step_and_then_its_forecast(user):
    user.drop(AIR.path)
    train(user)
    results, run = user.tab, user.workspace.runs.current.run
    assert results.views.currentWidget() is results.by_step
    assert list(lines(results.by_step.chart.chart)) == ["Last value", "Seasonal naive", "Forecast"]
    for place in filter(results.views.isTabVisible, range(results.views.count())):
        user.go(place, results.views)
    user.click(results.predict_button)
    drawn = lines(user.tab.from_file.forecast.chart.chart)
    assert len(drawn["Forecast"].x) == 25 and drawn["Forecast"].x[0] == drawn["Measured"].x[-1]
    assert "Future rows: 24." in user.tab.from_file.summary.text()
    assert not user.tab.views.isTabEnabled(user.tab.views.place_of(WhatIfView))
    assert "Error by step" in chart_titles(model_report(run))
    assert chart_titles(prediction_report(run, user.workspace.predictions.from_file)) == [
        "Forecast of PM2.5 (μg/m³)"
    ]


def test_one_tick_makes_a_forecast_and_a_plain_model_follows_it(user, tmp_path):
    load(400).to_csv(path := tmp_path / "load.csv", index=False)
    user.drop(path)
    train(user)
    predict = user.go(Page.PREDICT)
    user.go(predict.views.place_of(WhatIfView), predict.views)
    view, data = lags_view(user), user.workspace.data
    user.click(view.forecast)
    assert data.recipe.steps.forecast == 24
    user.type(view.forecast_form.steps, "soon\r")
    assert "whole number" in view.message.words.text()
    user.type(view.forecast_form.steps, "4\r")
    view.forecast_form.known.item(0).setCheckState(Qt.CheckState.Checked)
    train(user)
    plan = user.workspace.runs.current.run.model.derivation.forecast
    assert (plan.steps, [item.spec.name for item in plan.known]) == (4, ["plan"])
    assert user.go(Page.PREDICT).views.currentWidget() is predict.from_file
    user.click(lags_view(user).forecast)
    train(user)
    assert not user.tab.views.isTabVisible(user.tab.views.indexOf(user.tab.by_step))
    assert predict.views.isTabEnabled(predict.views.place_of(WhatIfView))


def enter(user, view, typed):
    """Type into the current cell, and press Enter."""
    user.qtbot.keyClick(view, typed[0])
    (editor,) = (own for own in view.findChildren(QLineEdit) if own.isVisible())
    user.qtbot.keyClicks(editor, typed[1:] + "\r")
    user.qtbot.waitUntil(lambda: view.state() != view.State.EditingState)
    user.wait()


@pytest.mark.parametrize(("own_future", "formula"), [(False, False), (True, False), (False, True)])
def test_a_typed_future_forecasts_as_a_file_that_holds_it(user, tmp_path, own_future, formula):
    frame = load(404)
    frame.loc[400:, ["y", "plan"]] = np.nan
    frame[: 404 if own_future else 400].to_csv(path := tmp_path / "load.csv", index=False)
    user.drop(path)
    view, data = lags_view(user), user.workspace.data
    if formula:
        data.set_formula("twice", "2*plan")
        user.wait()
    user.click(view.forecast)
    user.type(view.forecast_form.steps, "4\r")
    data.set_known("twice" if formula else "plan", True)
    train(user)
    user.click(user.tab.predict_button)
    page, state = user.tab.from_file, user.workspace.predictions
    rows, plan = page.rows, state.from_file.table.names.index("plan")
    assert "the future of plan" in page.message.words.text()
    assert not rows.cells.flags(rows.cells.index(399, plan)) & Qt.ItemFlag.ItemIsEditable
    rows.setCurrentIndex(rows.cells.index(400, plan))
    enter(user, rows, "soon")
    assert "soon" in page.message.words.text()
    rows.setCurrentIndex(rows.cells.index(401, plan))
    user.qtbot.keyClick(rows, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    enter(user, rows, "1")
    assert rows.currentIndex().row() == 401
    rows.setCurrentIndex(rows.cells.index(402, plan))
    QApplication.clipboard().setText("0\n0.5\n")
    user.qtbot.keyClick(rows, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert "the future of" not in page.message.words.text()
    user.click(page.export_button, exported := tmp_path / "forecast.csv")
    assert pd.read_csv(exported)["plan"][400:].tolist() == [1, 1, 0, 0.5]
    typed = state.from_file.predicted[400:]
    frame.loc[400:, "plan"] = 1, 1, 0, 0.5
    frame.to_csv(planned := tmp_path / "planned.csv", index=False)
    user.click(page.open_button, planned)
    assert typed == pytest.approx(state.from_file.predicted[400:])

    user.menu("Save study", study := tmp_path / "load.psobp-study")
    user.drop(study)
    user.click(user.tab.predict_button)
    assert typed == pytest.approx(state.from_file.predicted[400:])


def test_a_forecasts_training_is_not_drawn_as_measured_values(user, tmp_path):
    load(400).to_csv(path := tmp_path / "load.csv", index=False)
    user.drop(path)
    user.click(lags_view(user).forecast)
    user.train()
    chart = user.go(Page.MODEL).plots.charts.views[-1].chart
    assert chart.series and chart.x_label == "Error of the linear forecast (scaled)"


def test_the_monitor_logs_and_draws_the_forecast_of_each_series(user, tmp_path):
    times = pd.date_range(end=pd.Timestamp.now().floor("h"), periods=300, freq="h")
    both = pd.concat([load(300, n, size=n).assign(time=times, line=f"L{n}") for n in (1, 3)])
    both[["time", "line", "y"]].sort_values("time", kind="stable").to_csv(
        path := tmp_path / "t.csv", index=False
    )
    user.drop(path)
    user.workspace.data.set_role(["line"], Role.SERIES)
    user.workspace.data.set_forecast(3)
    train(user)
    user.click(user.tab.predict_button)
    expected, choice = user.workspace.predictions.from_file, user.tab.from_file.forecast.choice
    assert [choice.itemText(place) for place in range(choice.count())] == ["L1", "L3"]
    tab = user.go(Page.MONITOR)
    user.workspace.monitor.set_up(Setup(source=str(path), log=str(tmp_path / "log.sqlite")))
    user.wait()
    tick(user)
    logged = user.workspace.monitor.screen.present.entry.forecasts["y"]
    assert [logged[step].predicted for step in (1, 2, 3)] == pytest.approx(expected.predicted[-3:, 0])
    assert lines(tab.now.trends[0].chart)["Forecast"].y[1:] == pytest.approx(expected.predicted[-3:, 0])
    assert user.workspace.monitor.screen.present.targets[0].steps_ahead == 1
