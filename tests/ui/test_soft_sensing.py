"""A soft sensor, from its suggestion to its replay."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from psobp_desktop.features.sensor.steps import Span
from psobp_desktop.learners.settings import Settings
from psobp_desktop.ui.workspace import Page
from tests.tables import write_csv

ROWS, WILD_ROW = 2400, 2300


def plant():
    """Rows two minutes apart. The flow acts after 20 minutes, the lab samples every 20, and errs once."""
    rng = np.random.default_rng(3)
    flow, other = np.repeat(rng.uniform(10, 20, (2, ROWS // 6)), 6, axis=1).round(2)
    quality = 3 * np.roll(flow, 10) + np.arange(ROWS) / 600 + rng.normal(0, 0.1, ROWS)
    quality[WILD_ROW] += 25
    times = np.datetime64("2025-01-01T00:00") + np.arange(ROWS) * np.timedelta64(2, "m")
    results = [round(value, 2) if row % 10 == 0 else "" for row, value in enumerate(quality)]
    return {"time": times.astype(str), "flow": flow, "other": other, "quality": results}


@pytest.fixture
def dataset(user, tmp_path):
    user.drop(write_csv(tmp_path / "log.csv", plant()))
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    return user.tab


def test_nothing_is_suggested_for_a_plain_table(user, kiln_file):
    user.drop(kiln_file)
    assert not user.tab.suggestion.isVisible()


def test_the_suggestion_takes_a_lab_delay_in_minutes_and_can_be_undone(user, dataset):
    suggestion, data = dataset.suggestion, user.workspace.data
    assert suggestion.delay.editor.text() == "20"
    user.type(suggestion.delay.editor, "soon")
    user.click(suggestion.make_button)
    assert "soon" in suggestion.words.text() and data.recipe.steps.soft_sensor is None
    user.type(suggestion.delay.editor, "8")
    user.click(suggestion.make_button)
    assert data.recipe.steps.soft_sensor.lab_delay == Span(seconds=480) and not suggestion.isVisible()
    user.click(dataset.undo_button)
    assert data.recipe.steps.soft_sensor is None and suggestion.isVisible()


def test_found_dynamics_are_shown_in_minutes_and_can_be_corrected(user, dataset):
    user.click(dataset.suggestion.make_button)
    user.click(dataset.train_button)
    user.go(Page.DATASET)
    editor = user.go(dataset.views.indexOf(dataset.lags), dataset.views).lags.dynamics
    cells = editor.grid.cells
    assert (cells.cell(0, 0), cells.cell(0, 3)) == ("flow", "found")
    assert float(cells.cell(0, 1).partition("/")[0]) == pytest.approx(20, abs=2.5)
    curve = editor.chart.chart.series[0]
    assert curve.y[curve.x < 17].max() == 0 and curve.y[-1] > 95

    cells.setData(cells.index(0, 1), "30")
    user.wait()
    assert (cells.cell(0, 1), cells.cell(0, 3)) == ("30", "given")
    user.click(dataset.train_button)
    assert user.workspace.runs.current.run.model.derivation.feeds[0].dynamics.dead_time == 1800
    user.go(Page.DATASET)
    cells.setData(cells.index(0, 1), "")
    user.wait()
    assert cells.cell(0, 3) == "to find"


def test_results_replays_it_beside_its_rivals_and_shows_the_wild_result(user, dataset):
    user.click(dataset.suggestion.make_button)
    user.click(dataset.train_button)
    results, columns = user.tab, plant()
    assert results.soft_sensor.isVisible()
    static, last, sensor, lab, aside = results.soft_sensor.chart.chart.series
    assert (static.name, last.name, sensor.name) == ("Static model", "Last lab value", "Soft sensor")
    assert columns["quality"][WILD_ROW] in aside.y and columns["quality"][WILD_ROW] not in lab.y
    # The lab takes 20 minutes, so the wild result is first held 10 rows after its sample.
    held = last.x[last.y == columns["quality"][WILD_ROW]]
    assert held[0] == np.datetime64(columns["time"][WILD_ROW + 10])

    user.choose(results.soft_sensor.choice, "Dead times and lags")
    cells = results.soft_sensor.dynamics.grid.cells
    cells.setData(cells.index(0, 2), "5")
    user.wait()
    user.click(results.soft_sensor.train_button)
    assert user.workspace.runs.current.run.model.derivation.feeds[0].dynamics.lag == 300

    user.go(Page.DATASET)
    user.click(user.go(dataset.views.indexOf(dataset.lags), dataset.views).lags.soft_sensor)
    user.click(dataset.train_button)
    assert results.overview.isVisible() and not results.soft_sensor.isVisible()


def test_predict_lists_an_input_with_two_paths_once_and_in_full_on_a_large_screen(user, tmp_path):
    columns, name = plant(), "FIC-2031 reflux flow to the debutanizer's top tray"
    flow = columns[name] = columns.pop("flow")
    results = [own and round(own + 2 * flow[row - 40], 2) for row, own in enumerate(columns.pop("quality"))]
    user.drop(write_csv(tmp_path / "log.csv", columns | {"quality": results}))
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    user.click(user.tab.suggestion.make_button)
    user.click(user.tab.train_button)
    assert len(user.workspace.runs.current.run.model.inputs) == 3
    inputs = user.go(Page.PREDICT).inputs
    assert [inputs.item(row).text().splitlines()[0] for row in range(inputs.count())] == ["other", name]
    assert inputs.viewport().width() < inputs.sizeHintForColumn(0)
    user.window.resize(1920, 1080)
    user.wait()
    assert inputs.viewport().width() >= inputs.sizeHintForColumn(0)


def test_pasted_readings_keep_their_times(user, dataset):
    user.click(dataset.suggestion.make_button)
    user.click(dataset.train_button)
    columns = plant()
    rows = [list(columns), *zip(*(values[:40] for values in columns.values()), strict=True)]
    QApplication.clipboard().setText("\n".join("\t".join(map(str, row)) for row in rows))
    typed = user.go(Page.PREDICT).typed
    user.click(typed.paste_button)
    assert typed.grid.cells.headers == list(columns) and not user.window.problem.isVisible()
    assert float(typed.sides.cells.cell(30, 0)) == pytest.approx(columns["quality"][30], abs=2.5)


def test_the_rows_between_results_are_history_unless_they_are_excluded(user, dataset):
    def parts():
        cells = dataset.rows.model()
        return [cells.headerData(row, Qt.Orientation.Vertical).split("  ")[0] for row in (1, 2)]

    assert parts() == ["Left out", "Left out"]
    user.click(dataset.suggestion.make_button)
    user.click_cell(dataset.rows, 2, 0)
    dataset.rows.actions()[0].trigger()
    user.wait()
    assert parts() == ["History", "Left out"]
