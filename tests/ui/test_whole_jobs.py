"""What goes wrong only when one step of a job follows another."""

import numpy as np
import pandas as pd
import pytest

from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.learners.settings import Settings
from psobp_desktop.ui.theme import GAP
from psobp_desktop.ui.widgets.plot import Plot
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.charts import BLUE, Chart, Series, Style
from tests.tables import QUICK
from tests.ui.test_classes import saved
from tests.ui.test_deciding import enter as enter_goal
from tests.ui.test_deciding import view
from tests.ui.test_forecasting import enter


def runs(rows):
    rng = np.random.default_rng(0)
    heat, feed = rng.uniform(100, 200, (2, rows)).round(1)
    return pd.DataFrame({"heat": heat, "feed": feed, "gain": (heat + feed + rng.normal(size=rows)).round(1)})


def train_a_line(user):
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    user.click(user.go(Page.DATASET).train_button)


def test_next_trials_are_appended_unasked_and_their_results_typed_downwards(user, tmp_path):
    user.drop(saved(runs(20), tmp_path / "runs.csv"))
    train_a_line(user)
    user.go(Page.PREDICT)
    points, state, data = view(user, "set_points"), user.workspace.set_points, user.workspace.data
    for variable in state.steady.variables:
        state.set_adjustable(variable, "")
    state.find_trials(3)
    user.wait()
    user.click(points.add_button, tmp_path / "trials.xlsx")
    dataset = user.tab
    assert len(data.table) == 23 and not data.table.questions and dataset.rows.cells.row_count == 3
    user.click_cell(dataset.rows, 0, 2)
    for result in ("301", "302", "303"):
        enter(user, dataset.rows, result)
    assert data.table["gain"].values[20:].tolist() == [301, 302, 303]
    user.click(dataset.train_button)
    assert user.workspace.runs.current.number == 2 and set(state.adjustable) == {"heat", "feed"}


def test_a_tolerance_keeps_the_predictions(user, tmp_path):
    user.drop(saved(runs(20), tmp_path / "runs.csv"))
    train_a_line(user)
    user.workspace.predictions.predict_training_table()
    user.wait()
    user.workspace.runs.set_tolerance("gain", Tolerance(2.0))
    assert len(user.workspace.predictions.from_file.table) == 20
    train_a_line(user)
    assert user.workspace.predictions.from_file is None


def test_the_samples_axis_stays_when_only_the_target_changes(themed, qtbot):
    qtbot.addWidget(plot := Plot())
    plot.resize(700, 400)
    plot.show()
    samples = np.arange(183.0) + 1
    for target, size in [("gain", 1)] * 8 + [("loss", 2), ("gain", 1)] * 4:  # once the range has settled
        plot.draw(Chart("", "Sample", target, [Series("", samples, size * samples, Style.LINE, BLUE)]))
        qtbot.wait(15)
        plot.grab()
        low, high = plot.plotItem.getAxis("bottom").range
        assert low < 1 and 183 < high < 200


def test_a_wide_window_shows_a_comparisons_charts_in_pairs(user, kiln_file):
    user.drop(kiln_file)
    tab = user.set(method="PSO-BP", **QUICK)
    user.go(1, tab.views)
    user.type(tab.compare.form.counts["repeats"], "1")
    user.click(tab.compare.start_button)
    first, second, third, *_others = tab.compare.view.charts
    assert first.x() == second.x()
    user.window.resize(1920, 1080)
    user.qtbot.waitUntil(
        lambda: first.y() == second.y() and first.width() == pytest.approx(second.width(), abs=1)
    )
    user.qtbot.waitUntil(lambda: third.y() - first.y() == first.height() + GAP)


def test_curves_say_that_they_leave_classes_out_and_no_class_is_called_ok(user, tmp_path):
    frame = runs(320)
    frame["gain"] = pd.qcut(frame["gain"], 8, labels=list("ABCDEFGH"))
    user.drop(saved(frame, tmp_path / "faults.csv"))
    user.choose(user.tab.target, "gain")
    train_a_line(user)
    titles = [own.chart.title for own in user.tab.views.currentWidget().curves.views]
    assert titles and all("the 6 classes missed most" in title for title in titles)
    user.go(Page.PREDICT)
    user.click((page := view(user, "from_file")).table_button)
    statuses = {page.sides.cells.cell(row, 2) for row in range(len(frame))}
    assert "inputs ok" in statuses and "ok" not in statuses


def test_a_poor_models_settings_lead_with_a_warning(user, tmp_path):
    frame = runs(60)
    frame["gain"] = np.random.default_rng(1).normal(size=60).round(2)
    user.drop(saved(frame, tmp_path / "noise.csv"))
    assert not view(user, "sources").averaging.isVisible()  # there is no time to average over
    train_a_line(user)
    user.go(Page.PREDICT)
    points, state = view(user, "set_points"), user.workspace.set_points
    state.set_adjustable(state.steady.variables[0], "")
    enter_goal(user, points.goals, 0, 1, "max")
    user.click(points.find_button)
    assert points.message.headline.text() == "Do not rely on these settings."
